"""The records that msMonitor saves while a job runs, and those of msPTI in the same JSON Lines."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from tracelake.dumps.dump import Dump, Format
from tracelake.dumps.folder import Folder, InputFile
from tracelake.readers.files.contents import MONITOR_LINES, candidates, kinds_of

_FILE = r"(msmonitor|mspti).*\.(db|jsonl)"
_ROTATED = re.compile(r"(?<=\.jsonl)[-.][\d-]+$")
_NAME = re.compile(r"(?P<process>[a-z]+_\d+)_\d{14,17}(?P<rest>_(?P<rank>-?\d{1,9})\.\w+)", re.IGNORECASE)


def files_in(folder: Folder) -> list[InputFile]:
    named = folder.files_like(_FILE)
    return [*named, *(file for file in candidates(folder) if file not in named and _holds_records(folder, file))]


def _holds_records(folder: Folder, file: InputFile) -> bool:
    with suppress(OSError):
        return kinds_of(folder, file) == [MONITOR_LINES] and not file.name.endswith(".gz")
    return False


def _find(folder: Folder) -> Iterator[Dump]:
    # Rotation deletes old files, so a process's dump is named after none of them.
    series: dict[str, list[InputFile]] = defaultdict(list)
    for file in files_in(folder):
        named = _NAME.fullmatch(file.name)
        is_rotated = file.name.lower().endswith(".jsonl")
        series[f"{named['process']}_*{named['rest']}" if named and is_rotated else _ROTATED.sub("", file.name)].append(
            file
        )
    for name, files in series.items():
        named = _NAME.fullmatch(files[0].name) or re.search(r"rank[-_]?(?P<rank>\d{1,6})(?!\d)", name)
        rank = int(named["rank"]) if named else -1
        yield Dump(
            MONITOR.name,
            posixpath.join(folder.path, name),
            folder.path,
            (*files, *folder.files_like(re.escape(f"{name}-wal"))),
            rank if rank >= 0 else None,
            options={"grows": True},
            process=f"process {found[1]}" if (found := re.match(r"[a-z]+_(\d+)_", name)) else None,
        )


MONITOR = Format(
    "monitor",
    2,
    lambda folder: bool(candidates(folder)),
    _find,
    f"{__name__}.read:read",
    family="monitor",
    is_in_job_folder=True,
)
