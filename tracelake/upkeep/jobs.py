"""The job folders under a root, found from names alone and one at a time, since there may be thousands."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from tracelake.build.naming import claim_names, default_name, distinct_name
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
        """Of the run of its first capture, unless another job under the root has taken that."""
        return self.root.name_of(self.path)

    def name_in(self, lake: Lake) -> str:
        return distinct_name(lake, self.name, self.location, self.root.store.root)

    def stamp(self) -> str:
        """Changes whenever the name, size or time of a file of it does."""
        return fingerprint({storable(path): stamp for path, stamp in self._stamps.items()})

    def last_written(self) -> float:
        return max((stamp.modified_ns for stamp in self._stamps.values()), default=0) / 1e9

    @cached_property
    def _stamps(self) -> dict[str, Stamp]:
        files = [file for folder in (*self.rank_folders, *self.loose) for file in folder.files.values()]
        stamps = {file.path: file.stamp for file in ([self.archive] if self.archive else files)}
        # Raw data is many files, and no longer matters once it is exported.
        below = [child for rank in self.rank_folders for child in rank.folders_like(_EXPORTED) or rank.folders.values()]
        # msProbe keeps a folder for each step in the job's own.
        below += [step for folder in self.loose for step in folder.folders_like(r"step\d+")]
        for folder in below:
            # Running the job meets the same error, and reports it.
            with suppress(OSError):
                stamps |= folder.store.walk(folder.path)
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
                top = self.root.store.root
                base = distinct_name(lake, default_name(location, top), location, top) if index else self.name_in(lake)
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
        return next(self._walk(Folder(self.store, path), lambda below: False, set(), is_alone=True), None)

    def _walk(
        self, folder: Folder, skip: Callable[[str], bool], seen: set[str], *, is_alone: bool = False
    ) -> Iterator[Job]:
        """The jobs below the folder, unless it is wanted alone, and then its own."""
        real = os.path.realpath(self.store.address(folder.path))
        if real in seen or folder.path.count("/") > DEPTH_LIMIT:
            return
        seen.add(real)
        try:
            if LAKE_MARKER in folder.files:
                return
            # The root's folders are never the hosts of one job.
            hosts = _hosts_of_one_job(folder) if folder.path else {}
            is_loose = _holds(folder, in_job_folder=True)
        except OSError as error:
            self.unreadable.append(f"{self.store.address(folder.path)}: {error.strerror or error}")
            return
        has_ranks = False
        # In one order of names, since a sweep goes on from the path that it reached.
        for name in sorted([*(folder.folders.keys() - hosts.keys()), *filter(is_archive, folder.files)]):
            entry = folder.folders.get(name) or folder.files[name]
            if skip(entry.path):
                continue
            if isinstance(entry, InputFile):
                yield from () if is_alone else [Job(self, entry.path, archive=entry)]
            elif _is_rank_folder(entry):
                has_ranks = True
            elif not is_alone:
                yield from self._walk(entry, skip, seen)
                # A fresh view, so that what was listed under one job is not kept while thousands more are walked.
                folder.folders[name] = Folder(self.store, entry.path, folder)
        ranks = [rank for of_host in hosts.values() for rank in of_host]
        ranks += filter(_is_rank_folder, folder.folders.values()) if has_ranks else ()
        if ranks or is_loose:
            yield Job(self, folder.path, tuple(ranks), (folder,) * is_loose)


def _hosts_of_one_job(folder: Folder) -> dict[str, list[Folder]]:
    """The rank folders of each subfolder, by its name, if several have some and all hold different ranks."""
    hosts, taken = {}, set[int]()
    for name, host in folder.folders.items():
        if _is_rank_folder(host):
            return {}
        try:
            children = [child for child in host.folders.values() if _is_rank_folder(child)]
        except OSError:
            # The walk meets the same error, and reports it.
            continue
        ranks = {int(found[1]) for child in children for found in map(_RANK_IN_NAME.fullmatch, child.files) if found}
        if children and (not ranks or ranks & taken):
            return {}
        if children:
            hosts[name] = children
        taken |= ranks
    return hosts if len(hosts) > 1 else {}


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
