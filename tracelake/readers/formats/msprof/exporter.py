"""The vendor's exporter, run on a scratch copy: it writes into the folder that it is given."""

import os
import posixpath
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from tracelake.errors import InputError, is_transient
from tracelake.readers.cann.names import KERNEL_SOURCES, OUTPUT, PARTS
from tracelake.readers.conversion import Conversion

_RAW = re.compile(rf"(?:(?P<prof>.*)/)?(?P<inside>(?:{PARTS})/(?:data/)?[^/]+)")


def export_copy(conversion: Conversion) -> bool:
    """If the user named an exporter and it works, its files become the dump's."""
    exporter = conversion.dump.options.get("exporter")
    raw = [found for name in conversion.files.names if (found := _RAW.fullmatch(name))]
    if not exporter or not raw:
        return False
    copy, label = conversion.scratch / "export" / "PROF_000001_20000101000000000_COPY", Path(exporter["path"]).name
    try:
        for found in raw:
            target = copy / found["inside"]
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(conversion.files.path(found[0]), target)
        said = _export(exporter["path"], copy, exporter["seconds"])
        patterns = ("*.db", f"{OUTPUT}/*.csv", f"{OUTPUT}/*.json", "*/summary/*.csv", "*/timeline/*.json")
        made = [path for pattern in patterns for path in sorted(copy.glob(pattern)) if "prof_rule" not in path.name]
        # It can fail and still exit with 0, so only its files tell.
        if not any(re.fullmatch(KERNEL_SOURCES, path.name) for path in made):
            raise InputError(f"it wrote no kernels{said and f' and said {said!r}'}")
    except (InputError, OSError) as error:
        if is_transient(error):
            raise
        conversion.problems.add("error", "exporter_failed", exporter=label, cause=str(error)[:400])
        conversion.is_unsteady = True
        return False
    for path in made:
        conversion.files.adopt(posixpath.join(raw[0]["prof"] or "", path.relative_to(copy).as_posix()), path)
    conversion.problems.add("warning", "exporter_used", exporter=label)
    return True


def _export(exporter: str, folder: Path, seconds: float) -> str:
    """Gives the last line that it printed."""
    commands = [[exporter, "--export=on", f"--output={folder}"]]
    if exporter.endswith(".py"):
        python = [sys.executable, "-B", exporter, "export"]
        commands = [[*python, what, "-dir", str(folder)] for what in ("summary", "timeline")]
    deadline, log = time.monotonic() + seconds, folder.parent / "exporter.log"
    for command in commands:
        with log.open("ab") as output:
            # It forks workers, so it gets a process group of its own.
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, cwd=folder.parent, process_group=0
            )
        try:
            status = process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            raise InputError(f"it was stopped after {seconds:g} s") from None
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        if status:
            raise InputError(f"it ended with status {status} and said {_last_line(log)!r}")
    return _last_line(log)


def _last_line(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - 300))
        return file.read().decode(errors="replace").strip().rpartition("\n")[2]
