"""The search for dumps under a folder."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tracelake.dumps.dump import Dump, Format, Problem
from tracelake.dumps.folder import Folder
from tracelake.errors import UsageError
from tracelake.storage import LocalStore, Store, open_store

DEPTH_LIMIT = 64
LAKE_MARKER = "lake.json"
# Folders that people point at by mistake or habit, and that mean the dump around them.
_INSIDE_A_DUMP = ("ascend_profiler_output", "mindstudio_profiler_output")


@dataclass
class Found:
    """The dumps under `top`. Their store starts a level above it, since `top` may itself be a dump."""

    store: Store
    top: str
    dumps: list[Dump] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def discover(location: str | os.PathLike[str], formats: Sequence[Format]) -> Found:
    top, only = _start(location)
    found = Found(top.store, top.path)
    found.dumps = list(_search(top, formats, found.problems, set(), 0))
    if only:
        found.dumps = [dump for dump in found.dumps if any(file.path == only for file in dump.files)]
    return found


def _start(location: str | os.PathLike[str]) -> tuple[Folder, str | None]:
    """The folder to search, and the one file asked for if it was a file."""
    above, name = posixpath.split(open_store(location).root)
    store, file = open_store(above), None
    if isinstance(store, LocalStore) and not (store.path / name).exists():
        raise UsageError(f"{os.fspath(location)}: there is no such folder")
    if name in store.entries("")[0] if not isinstance(store, LocalStore) else (store.path / name).is_file():
        file, (above, name) = name, posixpath.split(above)
    if name.lower() in _INSIDE_A_DUMP:
        file, (above, name) = file and f"{name}/{file}", posixpath.split(above)
    if above.endswith(":") or not name:
        # A bucket, or the root of a file system: there is nothing above.
        return Folder(open_store(f"{above}//{name}" if name else above), ""), file
    return Folder(open_store(above), name), file and f"{name}/{file}"


def _search(
    folder: Folder, formats: Sequence[Format], problems: list[Problem], seen: set[str], depth: int
) -> Iterator[Dump]:
    # Links to folders are followed, but each folder is searched once.
    real = os.path.realpath(folder.store.address(folder.path))
    if real in seen:
        return
    seen.add(real)
    if depth > DEPTH_LIMIT:
        problems.append(Problem("error", folder.path, "folder_too_deep", {"limit": DEPTH_LIMIT}))
        return
    taken: set[str] = set()
    try:
        if LAKE_MARKER in folder.files:
            return
        for kind in formats:
            if folder.path not in taken and kind.recognises(folder):
                dumps = list(kind.find(folder))
                taken.update(dump.path for dump in dumps)
                yield from dumps
    except OSError as error:
        problems.append(Problem("error", folder.path, "unreadable", {"cause": error.strerror or str(error)}))
        return
    if folder.path not in taken:
        for below in folder.folders.values():
            if below.path not in taken:
                yield from _search(below, formats, problems, seen, depth + 1)
