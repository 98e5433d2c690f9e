"""The search for dumps under a folder."""

import os
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from tracelake.dumps.archive_store import ArchiveStore, is_archive
from tracelake.dumps.dump import Dump, Format, Problem
from tracelake.dumps.folder import Folder, InputFile
from tracelake.errors import UsageError
from tracelake.storage import LocalStore, Store, open_store, storable

DEPTH_LIMIT = 64
_SEEN_FILES = 50
# Folders that people point at by mistake or habit, and that mean the dump around them.
_INSIDE_A_DUMP = ("ascend_profiler_output", "mindstudio_profiler_output")
_MOVING_NAME = re.compile(r"(?i)latest|current|newest|last")


@dataclass
class Found:
    """The dumps under `top`. Their store starts a level above it, since `top` may itself be a dump."""

    store: Store
    top: str
    dumps: list[Dump] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    # The first files that were met, to show if there is no dump.
    seen: list[InputFile] = field(default_factory=list)


def discover(location: str | os.PathLike[str], formats: Sequence[Format]) -> Found:
    top, only = _start(location)
    found = Found(top.store, top.path)
    search = Search(formats, found, top.store.address(top.path))
    if only and is_archive(only):
        found.top = only
        for file in (file for file in top.files.values() if file.path == only):
            search.archive(file, top)
        return found
    search.folder(top)
    if only:
        found.seen = [InputFile(only, stamp) for stamp in [top.store.stamp(only)] if stamp]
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
    return Folder(open_store(above).for_search(), name), file and f"{name}/{file}"


def is_lake(folder: Folder) -> bool:
    """A job may have a file of the marker's name too."""
    return "lake.json" in folder.files and "runs" in folder.folders


def names_below(folder: Folder, top: str) -> list[str]:
    """Of its subfolders and archives, less the links to what a search from the address `top` meets anyway."""
    entries: dict[str, Folder | InputFile] = {name: file for name, file in folder.files.items() if is_archive(name)}
    entries |= folder.folders
    targets = set()
    # Of several links to one place, the one that will not be moved.
    for name in sorted(filter(folder.is_link, entries), key=lambda name: bool(_MOVING_NAME.search(name))):
        target = os.path.realpath(folder.store.address(entries[name].path))
        is_inside = target.startswith(f"{top}/") and "/." not in target.removeprefix(top)
        if is_inside or f"{top}/".startswith(f"{target.rstrip('/')}/") or target in targets:
            del entries[name]
        targets.add(target)
    return sorted(entries)


@dataclass
class Search:
    """Adds to `found`. Links are followed out of the address `top`, but each folder is searched once."""

    formats: Sequence[Format]
    found: Found
    top: str
    _seen: set[str] = field(default_factory=set)

    def folder(self, folder: Folder, depth: int = 0) -> None:
        real = os.path.realpath(folder.store.address(folder.path))
        if real in self._seen:
            return
        self._seen.add(real)
        if depth > DEPTH_LIMIT:
            self.found.problems.append(Problem("error", folder.path, "folder_too_deep", {"limit": DEPTH_LIMIT}))
            return
        taken = self.files_of(folder)
        for name in names_below(folder, self.top) if folder.path not in taken else ():
            entry = folder.folders.get(name) or folder.files[name]
            if isinstance(entry, InputFile):
                self.archive(entry, folder)
            elif entry.path not in taken:
                self.folder(entry, depth + 1)

    def files_of(self, folder: Folder) -> set[str]:
        """Finds the dumps that this folder is or directly holds. Gives the paths that are not to be searched."""
        taken: set[str] = set()
        try:
            if is_lake(folder):
                return {folder.path}
            self.found.seen += islice(folder.files.values(), _SEEN_FILES - len(self.found.seen))
            for kind in self.formats:
                if folder.path not in taken and kind.recognises(folder):
                    dumps = list(kind.find(folder))
                    taken.update(dump.path for dump in dumps)
                    self.found.dumps += dumps
        except OSError as error:
            self._unreadable(folder.path, error)
            return {folder.path}
        return taken

    def archive(self, file: InputFile, parent: Folder | None = None) -> None:
        found = self.found
        store = found.store = found.store if isinstance(found.store, ArchiveStore) else ArchiveStore(found.store)
        if store.holds(file.path):
            found.problems.append(Problem("error", file.path, "archive_nested"))
            return
        try:
            index = store.open(file.path, file.stamp)
        except OSError as error:
            self._unreadable(file.path, error)
            return
        if refused := index.refused:
            arguments = {"count": len(refused), "name": storable(refused[0][:200])}
            found.problems.append(Problem("error", file.path, "archive_entries_refused", arguments))
        self.folder(Folder(store, file.path, parent))
        index.heads.clear()

    def _unreadable(self, path: str, error: OSError) -> None:
        self.found.problems.append(Problem("error", path, "unreadable", {"cause": error.strerror or str(error)}))
