"""The job folders under a root, found from names alone and one at a time, since there may be thousands."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from tracelake.build.naming import claim_names, default_name
from tracelake.dumps.archive_store import is_archive
from tracelake.dumps.captures import Capture, find_captures
from tracelake.dumps.discovery import DEPTH_LIMIT, LAKE_MARKER, discover
from tracelake.dumps.folder import Folder, InputFile
from tracelake.errors import UsageError
from tracelake.fingerprints import fingerprint
from tracelake.lake.lake import Lake
from tracelake.messages import render
from tracelake.readers.formats import FORMATS
from tracelake.storage import LocalStore, Stamp, open_store, storable

_RANK_IN_NAME = re.compile(r"(?:profiler_info|ascend_\w+_profiler)_(\d+)\.\w+")
_EXPORTED = "ASCEND_PROFILER_OUTPUT"


@dataclass(frozen=True)
class Job:
    root: "Root"
    path: str
    rank_folders: tuple[Folder, ...] = ()
    # Its own folder, if the loose files in it are dumps.
    loose: tuple[Folder, ...] = ()
    archive: InputFile | None = None

    @property
    def location(self) -> str:
        return self.root.store.address(self.path)

    @property
    def name(self) -> str:
        """Of the run of its first capture."""
        return self.root.name_of(self.path)

    def stamp(self) -> str:
        """Changes whenever the name, size or time of a file of it does."""
        return fingerprint({storable(path): stamp for path, stamp in self._stamps.items()})

    def last_written(self) -> float:
        return max((stamp.modified_ns for stamp in self._stamps.values()), default=0) / 1e9

    @cached_property
    def _stamps(self) -> dict[str, Stamp]:
        files = [file for folder in (*self.rank_folders, *self.loose) for file in folder.files.values()]
        stamps = {file.path: file.stamp for file in ([self.archive] if self.archive else files)}
        for folder in self.rank_folders:
            # Raw data is many files, and no longer matters once it is exported.
            for below in folder.folders_like(_EXPORTED) or folder.folders.values():
                stamps |= folder.store.walk(below.path)
        # msProbe keeps a folder for each step in the job's own.
        for step in (step for folder in self.loose for step in folder.folders_like(r"step\d+")):
            stamps |= step.store.walk(step.path)
        return stamps

    def captures(
        self, lake: Lake, is_wanted: Callable[[Capture], bool] = lambda capture: True
    ) -> list[tuple[str, Capture]]:
        """Each capture with its run, whose name is claimed in the lake. This reads the dumps' small files."""
        found = discover(self.location, list(FORMATS.values()))
        # Other jobs may lie deeper in the same folder.
        own = tuple(f"{self.root.store.address(folder.path)}/" for folder in self.rank_folders)
        loose = {self.root.store.address(folder.path) for folder in self.loose}
        address = found.store.address
        dumps = [dump for dump in found.dumps if f"{address(dump.path)}/".startswith(own) or address(dump.job) in loose]
        dumps = found.dumps if self.archive else dumps
        if found.problems and not dumps:
            raise UsageError(render(found.problems[0].key, found.problems[0].arguments))
        named: list[tuple[str, Capture]] = []
        jobs = groupby(find_captures(replace(found, dumps=dumps), FORMATS), lambda capture: capture.location)
        for index, (location, of_job) in enumerate(jobs):
            captures = list(of_job)
            if any(map(is_wanted, captures)):
                base = default_name(location, self.root.store.root) if index else self.name
                names = claim_names(lake, base, captures, is_asked_for=False)
                named += [(name, capture) for name, capture in zip(names, captures, strict=True) if is_wanted(capture)]
        return named


class Root:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.store = open_store(location)
        if isinstance(self.store, LocalStore) and not self.store.path.is_dir():
            raise UsageError(f"{os.fspath(location)}: there is no such folder")
        self.unreadable: list[str] = []

    def name_of(self, path: str) -> str:
        return default_name(self.store.address(path), self.store.root)

    def walk(self, skip: Callable[[str], bool] = lambda path: False) -> Iterator[Job]:
        """Nothing at or under a path that `skip` accepts is looked at."""
        return self._walk(Folder(self.store, ""), skip, set())

    def job(self, path: str) -> Job | None:
        """The job whose folder this is, if it still is one."""
        if is_archive(path) and (stamp := self.store.stamp(path)):
            return Job(self, path, archive=InputFile(path, stamp))
        folder = Folder(self.store, path)
        return next((job for job in self._walk(folder, lambda below: True, set()) if job.path == path), None)

    def _walk(self, folder: Folder, skip: Callable[[str], bool], seen: set[str]) -> Iterator[Job]:
        real = os.path.realpath(self.store.address(folder.path))
        if real in seen or folder.path.count("/") > DEPTH_LIMIT:
            return
        seen.add(real)
        try:
            # The root's folders are never the hosts of one job.
            if folder.path and (hosts := _hosts_of_one_job(folder)):
                yield Job(self, folder.path, tuple(rank for ranks in hosts for rank in ranks))
                return
            if LAKE_MARKER in folder.files:
                return
            is_loose = _holds(folder, in_job_folder=True)
            is_asked = folder.parent is None and bool(folder.path)
            below = [child for child in folder.folders.values() if is_asked or not skip(child.path)]
        except OSError as error:
            self.unreadable.append(f"{self.store.address(folder.path)}: {error.strerror or error}")
            return
        ranks = []
        for child in below:
            if _is_rank_folder(child):
                ranks.append(child)
            elif not is_asked and not skip(child.path):
                # A fresh view, so that what was listed under one job is not kept while thousands more are walked.
                yield from self._walk(Folder(self.store, child.path, folder), skip, seen)
                folder.folders[posixpath.basename(child.path)] = Folder(self.store, child.path, folder)
        if ranks:
            ranks = [child for child in folder.folders.values() if child in ranks or _is_rank_folder(child)]
        for file in folder.files.values():
            if is_archive(file.name) and not skip(file.path):
                yield Job(self, file.path, archive=file)
        if ranks or is_loose:
            yield Job(self, folder.path, tuple(ranks), (folder,) * is_loose)


def _hosts_of_one_job(folder: Folder) -> list[list[Folder]]:
    """The rank folders of each subfolder, if there are several and their names show different ranks."""
    hosts, taken = [], set[int]()
    for host in folder.folders.values():
        if _is_rank_folder(host):
            return []
        children = [child for child in host.folders.values() if _is_rank_folder(child)]
        ranks = {
            int(found[1]) for child in children for name in child.files if (found := _RANK_IN_NAME.fullmatch(name))
        }
        if children and (not ranks or ranks & taken):
            return []
        hosts += [children] * bool(children)
        taken |= ranks
    return hosts if len(hosts) > 1 else []


def _is_rank_folder(folder: Folder) -> bool:
    try:
        return _holds(folder, in_job_folder=False)
    except OSError:
        # The walk meets the same error, and reports it.
        return False


def _holds(folder: Folder, *, in_job_folder: bool) -> bool:
    return any(kind.recognises(folder) for kind in FORMATS.values() if kind.is_in_job_folder == in_job_folder)


def mark_seen(lake: Lake, run: str, stamp: str) -> None:
    """Record that a run is up to date with its job's folder as that was."""
    lake.store.remove(f"seen/{name}" for name in lake.store.names("seen") if name.startswith(f"{run}@"))
    lake.store.create(f"seen/{run}@{stamp}", b"")


def seen_stamps(lake: Lake) -> dict[str, str]:
    return {run: stamp for run, _, stamp in (name.partition("@") for name in lake.store.names("seen"))}
