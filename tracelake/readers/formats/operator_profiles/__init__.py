"""What `msprof op` writes of single operators: an `OPPROF_*` folder, or one launch's files alone."""

import posixpath
import re
from collections.abc import Iterator

from tracelake.dumps.dump import Dump, Format
from tracelake.dumps.folder import Folder
from tracelake.readers.cann.renamed import Kinds, as_option
from tracelake.readers.files.contents import LAUNCH_BASICS, LAUNCH_COUNTERS, files_of_kinds

BASICS = r"OpBasicInfo[^/]*\.csv"
BINARY = r"visualize_data[^/]*\.bin"
METRICS = r"(PipeUtilization|ArithmeticUtilization|Memory(L0|UB)?|L2Cache|ResourceConflictRatio|OpCounters)(_\d+)?\.csv"
# Launches lie at most under deviceN/OpName/index.
_DEPTH = 3


def _is_named(folder: Folder) -> bool:
    return folder.name.upper().startswith("OPPROF_")


def _is_launch(folder: Folder) -> bool:
    return bool(folder.files_like(f"{BASICS}|{BINARY}") or files_of_kinds(folder, LAUNCH_BASICS))


def _files(folder: Folder, depth: int) -> Kinds:
    named = {file: [file.name] for file in folder.files_like(f"{BASICS}|{BINARY}|{METRICS}")}
    files = {file: [kind] for file, kind in files_of_kinds(folder, LAUNCH_BASICS, LAUNCH_COUNTERS).items()} | named
    for name, below in folder.folders.items() if depth else ():
        # Raw counters, and the simulator's output, which is another format.
        if not re.fullmatch("dump|simulator", name, re.IGNORECASE):
            files |= _files(below, depth - 1)
    return files


def _find(folder: Folder) -> Iterator[Dump]:
    # A folder that only happens to be named so may hold several profiles.
    if not _is_launch(folder) and any(map(_is_named, folder.folders.values())):
        return
    found = _files(folder, _DEPTH if _is_named(folder) else 0)
    # Launches that were sent without their counters are a profile each.
    are_apart = not _is_named(folder) and all(re.fullmatch(BASICS, of[0], re.IGNORECASE) for of in found.values())
    for kinds in [{file: of} for file, of in found.items()] if are_apart else filter(None, [found]):
        files = tuple(sorted(kinds, key=lambda file: file.path))
        path, job = (folder.path, posixpath.dirname(folder.path)) if _is_named(folder) else (files[0].path, folder.path)
        yield Dump(
            OPERATOR_PROFILES.name, path, job, files, rank=0, options=as_option(kinds, job), series=path * are_apart
        )


OPERATOR_PROFILES = Format(
    "msprof-op",
    2,
    lambda folder: _is_named(folder) or _is_launch(folder),
    _find,
    f"{__name__}.read:read",
    family="operator",
    stands_alone=lambda folder: not _is_named(folder),
)
