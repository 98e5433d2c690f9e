"""What `msprof op` writes of single operators: an `OPPROF_*` folder, or one launch's files alone."""

import posixpath
import re
from collections.abc import Iterator

from tracelake.dumps.dump import Dump, Format
from tracelake.dumps.folder import Folder, InputFile

BASICS = r"OpBasicInfo[^/]*\.csv"
BINARY = r"visualize_data[^/]*\.bin"
METRICS = r"(PipeUtilization|ArithmeticUtilization|Memory(L0|UB)?|L2Cache|ResourceConflictRatio)(_\d+)?\.csv"
# Launches lie at most under deviceN/OpName/index.
_DEPTH = 3


def _is_named(folder: Folder) -> bool:
    return folder.name.upper().startswith("OPPROF_")


def _is_launch(folder: Folder) -> bool:
    return bool(folder.files_like(f"{BASICS}|{BINARY}"))


def _files(folder: Folder, depth: int) -> Iterator[InputFile]:
    yield from folder.files_like(f"{BASICS}|{BINARY}|{METRICS}")
    for name, below in folder.folders.items() if depth else ():
        # Raw counters, and the simulator's output, which is another format.
        if not re.fullmatch("dump|simulator", name, re.IGNORECASE):
            yield from _files(below, depth - 1)


def _find(folder: Folder) -> Iterator[Dump]:
    # A folder that only happens to be named so may hold several profiles.
    if not _is_launch(folder) and any(map(_is_named, folder.folders.values())):
        return
    if _is_named(folder):
        if files := tuple(_files(folder, _DEPTH)):
            yield Dump(OPERATOR_PROFILES.name, folder.path, posixpath.dirname(folder.path), files, rank=0)
    else:
        files = tuple(_files(folder, 0))
        yield Dump(OPERATOR_PROFILES.name, files[0].path, folder.path, files, rank=0)


OPERATOR_PROFILES = Format(
    "msprof-op",
    2,
    lambda folder: _is_named(folder) or _is_launch(folder),
    _find,
    f"{__name__}.read:read",
    family="operator",
    stands_alone=lambda folder: not _is_named(folder),
)
