"""The search for dumps under a folder."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tracelake.dumps.archive_store import ArchiveStore, is_archive
from tracelake.dumps.dump import Dump, Format, Problem
from tracelake.dumps.folder import Folder, InputFile
from tracelake.errors import UsageError
from tracelake.storage import LocalStore, Store, open_store, storable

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
    if only and is_archive(only):
        found.top = only
        files = [file for file in top.files.values() if file.path == only]
        found.dumps = [dump for file in files for dump in _search_archive(top, file, formats, found, set())]
        return found
    found.dumps = list(_search(top, formats, found, set(), 0))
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


def _search(folder: Folder, formats: Sequence[Format], found: Found, seen: set[str], depth: int) -> Iterator[Dump]:
    problems = found.problems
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
                yield from _search(below, formats, found, seen, depth + 1)
        for file in folder.files.values():
            if is_archive(file.name):
                yield from _search_archive(folder, file, formats, found, seen)


def _search_archive(
    folder: Folder, file: InputFile, formats: Sequence[Format], found: Found, seen: set[str]
) -> Iterator[Dump]:
    store = found.store = found.store if isinstance(found.store, ArchiveStore) else ArchiveStore(found.store)
    if store.holds(file.path):
        found.problems.append(Problem("error", file.path, "archive_nested"))
        return
    try:
        index = store.open(file.path, file.stamp)
    except OSError as error:
        found.problems.append(Problem("error", file.path, "unreadable", {"cause": error.strerror or str(error)}))
        return
    if refused := index.refused:
        arguments = {"count": len(refused), "name": storable(refused[0][:200])}
        found.problems.append(Problem("error", file.path, "archive_entries_refused", arguments))
    yield from _search(Folder(store, file.path, folder), formats, found, seen, 0)
    index.heads.clear()
