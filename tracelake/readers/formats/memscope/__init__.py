"""msMemScope's dumps: one process's `msmemscope_<pid>_<time>_ascend` folder, or its CSV and database files alone."""

import re
from collections.abc import Iterator
from contextlib import suppress

from tracelake.dumps.dump import Dump, Format, Problem
from tracelake.dumps.folder import Folder, InputFile, rank_in_name

_NAMED = r"(memscope|leaks)_dump.*\.(csv|db)"
_HEAD_BYTES = 4096
_TELLTALES = (b"eventtype", b"processid", b"ptr", b"attr")


def _without_doubles(folder: Folder, files: list[InputFile]) -> list[InputFile]:
    """One dump may be there in both forms."""
    return [file for file in files if not (file.name.endswith(".csv") and f"{file.name[:-4]}.db" in folder.files)]


def _by_device(folder: Folder) -> dict[str, list[InputFile]]:
    """A numbered device whose folder is empty has lost its dump."""
    return {
        device.name[7:]: files
        for device in folder.folders_like(r"device_\w{1,9}")
        for dump in device.folders_like("dump")
        if (files := _without_doubles(dump, dump.files_like(_NAMED)))
        or (device.name[7:].isdecimal() and not dump.files)
    }


def _find(folder: Folder) -> Iterator[Dump]:
    files = _by_device(folder)
    # A process often touches device 0 before it moves to its own, where most of its events are.
    sizes = {int(name): sum(file.stamp.size for file in files[name]) for name in files if name.isdecimal()}
    device = max(sizes, key=lambda number: sizes[number], default=None)
    own = tuple(file for of_device in files.values() for file in of_device)
    lost = tuple(
        Problem("error", f"{folder.path}/device_{name}/dump".lstrip("/"), "unreadable", {"cause": "it is empty"})
        for name in files
        if not files[name]
    )
    yield Dump(
        MEMSCOPE.name,
        folder.path,
        folder.path.rpartition("/")[0],
        own,
        process="memscope",
        device=device,
        problems=lost,
    )


def _has_header(folder: Folder, file: InputFile) -> bool:
    with suppress(OSError):
        head = folder.store.read(file.path, _HEAD_BYTES)
        if file.name.lower().endswith(".db"):
            return b"memscope_dump" in head or b"leaks_dump" in head
        return all(word in re.sub(rb"[\0 _]", b"", head.lower()) for word in _TELLTALES)
    return False


def _find_loose(folder: Folder) -> Iterator[Dump]:
    # People rename these files, so any is looked into.
    files = [
        file
        for file in folder.files_like(r".*\.(csv|db)")
        if re.fullmatch(_NAMED, file.name, re.IGNORECASE) or _has_header(folder, file)
    ]
    for file in _without_doubles(folder, files):
        # Without ranks, two files are two experiments sooner than two workers.
        yield Dump(MEMSCOPE_LOOSE.name, file.path, folder.path, (file,), rank_in_name(file.name), process="?")


MEMSCOPE = Format(
    "memscope", 1, lambda folder: bool(_by_device(folder)), _find, f"{__name__}.read:read", family="memory"
)
MEMSCOPE_LOOSE = Format(
    "memscope-loose",
    1,
    lambda folder: bool(folder.files_like(r".*\.(csv|db)")),
    _find_loose,
    f"{__name__}.read:read",
    family="memory",
    is_in_job_folder=True,
)
