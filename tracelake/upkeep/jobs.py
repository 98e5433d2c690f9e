"""The folders under a root that are watched and run as a whole, one at a time, since there may be thousands.

Which runs such a folder holds is decided as for `tracelake run`, by `find_captures`.
"""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from tracelake.build.naming import Namer, default_name, distinct_name
from tracelake.dumps.archive_store import is_archive
from tracelake.dumps.captures import Capture, ancestors, find_captures, find_jobs
from tracelake.dumps.discovery import DEPTH_LIMIT, Found, Search, is_lake, names_below
from tracelake.dumps.folder import Folder, InputFile
from tracelake.errors import UsageError
from tracelake.fingerprints import fingerprint
from tracelake.lake.lake import Lake
from tracelake.messages import render
from tracelake.readers.formats import FORMATS
from tracelake.storage import LocalStore, Stamp, on_disk, open_store, storable

_EXPORTED = "ASCEND_PROFILER_OUTPUT"
# What an archive holds is not known until all of it is unpacked, which is too slow for a walk. So a folder's archives
# are run together if they are few, or named as ranks and hosts are. They may still turn out to be several runs.
_FEW = 8
_NAMED_AS_A_PART = re.compile(
    r"(?i)_ascend_(pt|ms)|^PROF_|(rank|node|host|worker|master|server|machine|npu|device)[-_]?\d|^(\d{1,3}\b\.?)+($|[a-z])"
)
# As rsync, rclone and browsers name a file until it is whole.
_PARTIAL = re.compile(r"\.(?!.*\.(log|out|err)\.).+\.\w{6}|.+\.(part|partial|filepart|crdownload)")
_LOG = re.compile(r"(?i)\.(log|out|err)$|tfevents")


@dataclass(frozen=True)
class JobFolder:
    root: "Root"
    path: str
    # Searched to any depth.
    rank_folders: tuple[Folder, ...] = ()
    # Those whose own files may be dumps.
    loose: tuple[Folder, ...] = ()
    archives: tuple[InputFile, ...] = ()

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

    @cached_property
    def activity(self) -> str:
        """Changes for as long as anything of it is being copied."""
        return fingerprint({storable(path): stamp for path, stamp in self._arriving.items()})

    def last_written(self) -> float:
        return max((stamp.modified_ns for stamp in (self._stamps | self._arriving).values()), default=0) / 1e9

    def awaits_marker(self) -> bool:
        return bool(self.root.marker) and not self._markers

    def is_marked(self) -> bool:
        """A marker that is older than the dumps may be the last job's, and shows nothing."""
        newest = max((stamp.modified_ns for stamp in self._stamps.values()), default=0)
        return any(marker.modified_ns >= newest for marker in self._markers)

    @cached_property
    def _markers(self) -> list[Stamp]:
        """In its folder or one above, or named after its archive."""
        if not (name := self.root.marker):
            return []
        folders = filter(None, [self.path, *ancestors(self.path)]) if self.path else [""]
        with suppress(OSError):
            paths = [f"{self.path}.{name}", *(posixpath.join(folder, name) for folder in folders)]
            return list(filter(None, map(self.root.store.stamp, paths)))
        return []

    @cached_property
    def _arriving(self) -> dict[str, Stamp]:
        """Raw data, ranks that do not look like one yet, and the files that copying tools write under other names.

        Not logs and checkpoints, which a job that goes on training keeps writing beside its dumps.
        """
        store, stamps = self.root.store, dict[str, Stamp]()
        parts = {rank.path for rank in self.rank_folders}
        homes = set(map(posixpath.dirname, [*parts, *(archive.path for archive in self.archives)]))
        for home in {self.path, *homes, *(folder.path for folder in self.loose)}:
            with suppress(OSError):
                files, folders = store.entries(home)
                # What arrives directly under the root is a job of its own, unless it is named as a part.
                partial = (name for name in filter(_PARTIAL.fullmatch, files) if home or _NAMED_AS_A_PART.search(name))
                stamps |= {posixpath.join(home, name): files[name] for name in partial}
                parts |= {posixpath.join(home, name) for name in folders if _NAMED_AS_A_PART.search(name)}
        for part in parts - homes:
            with suppress(OSError):
                stamps |= {path: stamp for path, stamp in store.walk(part).items() if not _LOG.search(path)}
        return stamps

    @cached_property
    def _stamps(self) -> dict[str, Stamp]:
        stamps = {file.path: file.stamp for file in self.archives}
        for folder in (*self.rank_folders, *self.loose):
            # Running the job meets the same errors, and reports them.
            with suppress(OSError):
                stamps |= {file.path: file.stamp for file in folder.files.values()}
        for rank in self.rank_folders:
            with suppress(OSError):
                # Raw data is many files, and no longer matters once it is exported.
                for folder in rank.folders_like(_EXPORTED) or rank.folders.values():
                    with suppress(OSError):
                        stamps |= folder.store.walk(folder.path)
        return stamps

    def may_hold_dumps(self) -> bool:
        """Names alone do not tell a log from a renamed dump, so this reads the start of loose files."""
        return bool(self.rank_folders or self.archives or (found := self.found).dumps or found.problems)

    @cached_property
    def found(self) -> Found:
        """This reads the dumps' small files."""
        found = Found(self.root.store, self.path)
        search = Search(list(FORMATS.values()), found, self.root.store.root)
        for folder in self.loose:
            search.files_of(folder)
        for folder in self.rank_folders:
            search.folder(folder)
        for archive in self.archives:
            search.archive(archive)
        return found

    def captures(
        self, lake: Lake, is_wanted: Callable[[Capture], bool] = lambda capture: True
    ) -> list[tuple[str, Capture]]:
        """Each capture with its run, whose name is claimed in the lake."""
        found, top = self.found, self.root.store.root
        if found.problems and not found.dumps:
            raise UsageError(render(found.problems[0].key, found.problems[0].arguments))
        named: list[tuple[str, Capture]] = []
        named_after = set()
        for path, of_job in groupby(find_captures(found, FORMATS), lambda capture: capture.job):
            # The first job in an archive has the archive's name.
            holder = self.archive_of(path) or path
            location = self.root.store.address(path if holder in named_after else holder)
            named_after.add(holder)
            if any(map(is_wanted, captures := list(of_job))):
                base = distinct_name(lake, default_name(location, top), location, top)
                named += [(name, each) for name, each in Namer(lake, top).claim(base, captures) if is_wanted(each)]
        return named

    def archive_of(self, path: str) -> str | None:
        return next((file.path for file in self.archives if f"{path}/".startswith(f"{file.path}/")), None)


class Root:
    def __init__(self, location: str | os.PathLike[str], marker: str | None = None) -> None:
        """With a `marker`, a job is ready once it has a file of that name."""
        self.store, self.marker = open_store(location), marker
        if isinstance(self.store, LocalStore) and not self.store.path.is_dir():
            raise UsageError(f"{os.fspath(location)}: there is no such folder")
        # Why, by the folder's address.
        self.unreadable: dict[str, str] = {}

    def name_of(self, path: str) -> str:
        return default_name(self.store.address(path), self.store.root)

    def addresses(self) -> Iterator[str]:
        """Of the root, and of the folders and archives that hold its dumps."""
        yield self.store.root
        for job in self._walk(Folder(self.store, ""), lambda path: False, set(), joins=False):
            yield from (self.store.address(part.path) for part in (*job.rank_folders, *job.loose))
            yield from (self.store.address(file.path) for file in job.archives)

    def walk(self, skip: Callable[[str], bool] = lambda path: False) -> Iterator[JobFolder]:
        """No job at or under a path that `skip` accepts is given."""
        return self._walk(Folder(self.store, ""), skip, set())

    def job(self, stored_path: str) -> JobFolder | None:
        """The job whose folder or archive this is or lies in, if it still is one."""
        folder = Folder(self.store, "")
        for name in filter(None, on_disk(stored_path, self.store.root).split("/")):
            folder = Folder(self.store, posixpath.join(folder.path, name), folder)
            if is_archive(name) and (stamp := self.store.stamp(folder.path)):
                return JobFolder(self, folder.path, archives=(InputFile(folder.path, stamp),))
        parts = self._parts_of_one_job(folder)
        own = self._walk(folder, lambda path: False, set(), joins=False, depth=0)
        return self._joined(folder, parts) if parts else next((job for job in own if job.path == folder.path), None)

    def _walk(
        self,
        folder: Folder,
        skip: Callable[[str], bool],
        seen: set[str],
        *,
        joins: bool = True,
        depth: int = DEPTH_LIMIT,
    ) -> Iterator[JobFolder]:
        """The jobs down to `depth` levels below the folder, and then its own."""
        real = os.path.realpath(self.store.address(folder.path))
        if real in seen:
            return
        seen.add(real)
        try:
            if is_lake(folder):
                return
            kinds = [kind for kind in FORMATS.values() if kind.is_in_job_folder or kind.stands_alone(folder)]
            kinds = [kind for kind in kinds if kind.recognises(folder)]
            names = names_below(folder, self.store.root)
        except OSError as error:
            self.unreadable[self.store.address(folder.path)] = error.strerror or str(error)
            return
        parts = self._parts_of_one_job(folder) if joins else []
        joined = {part.path for part in parts}
        hosts = {path.removeprefix(f"{folder.path}/").partition("/")[0] for path in joined}

        def is_rank(below: Folder) -> bool:
            is_part = any(kind.subfolders and re.fullmatch(kind.subfolders, below.name, re.I) for kind in kinds)
            return is_part or _is_rank_folder(below)

        has_ranks = False
        # In one order of names, since a sweep goes on from the path that it reached.
        for name in names:
            entry = folder.folders.get(name) or folder.files[name]
            if (entry.path in joined and isinstance(entry, InputFile)) or skip(entry.path):
                continue
            if isinstance(entry, InputFile):
                yield JobFolder(self, entry.path, archives=(entry,))
            elif is_rank(entry):
                has_ranks = True
            elif depth:
                below = self._walk(entry, skip, seen, joins=joins and name not in hosts, depth=depth - 1)
                yield from (job for job in below if job.path not in joined)
                # A fresh view, so that what was listed under one job is not kept while thousands more are walked.
                folder.folders[name] = Folder(self.store, entry.path, folder)
        subfolders = (folder.folders[name] for name in names if name in folder.folders)
        ranks = tuple(filter(is_rank, subfolders)) if has_ranks or kinds else ()
        if parts:
            yield self._joined(folder, parts)
        if (ranks or kinds) and folder.path not in joined:
            yield JobFolder(self, folder.path, ranks, (folder,) * bool(kinds))

    def _parts_of_one_job(self, folder: Folder) -> list[JobFolder]:
        """What lies apart in a folder and is one job: a folder or an archive for each host or rank."""
        for depth in (DEPTH_LIMIT, 1):
            if (parts := self._parts(folder, depth)) is not None:
                return parts if len(parts) > 1 else []
        return []

    def _parts(self, folder: Folder, depth: int) -> list[JobFolder] | None:
        """None as soon as it is plain that the folders down to this depth are several jobs."""
        folders, archives = list[JobFolder](), list[JobFolder]()
        ranks: dict[str, Counter[int | None]] = defaultdict(Counter)

        def is_a_job(path: str) -> bool:
            """What lies directly under the root is one, unless its name says otherwise."""
            return "/" not in path and not _NAMED_AS_A_PART.search(path)

        for job in self._walk(folder, is_a_job, set(), joins=False, depth=depth):
            if job.archives:
                archives.append(job)
            elif (job.path != folder.path or folders or archives) and job.found.dumps:
                folders.append(job)
                for family, rank in {(FORMATS[dump.reader].family, dump.rank) for dump in job.found.dumps}:
                    ranks[family][rank] += 1
                repeated = {family for family, counts in ranks.items() if max(counts.values()) > 1}
                if "profile" in repeated or (repeated == ranks.keys() and len(folders) > _FEW):
                    return None
        dumps = (dump for job in folders for dump in job.found.dumps)
        joined = {
            id(dump) for path, own in find_jobs(dumps, folder.path, FORMATS) if path == folder.path for dump in own
        }
        names = [job.path.removeprefix(f"{folder.path}/") for job in archives]
        are_few = len(archives) <= _FEW and all(job.path == folder.path for job in folders)
        packed = [
            job
            for job, name in zip(archives, names, strict=True)
            if (are_few and name.count("/") < 2) or _NAMED_AS_A_PART.search(name.partition("/")[0])
        ]
        if len({job.path.removeprefix(f"{folder.path}/").partition("/")[0] for job in (*packed, *folders)}) < 2:
            return []
        hosts = [job for job in folders if packed or any(id(dump) in joined for dump in job.found.dumps)]
        return [*hosts, *packed]

    def _joined(self, folder: Folder, parts: Sequence[JobFolder]) -> JobFolder:
        return JobFolder(
            self,
            folder.path,
            tuple(rank for part in parts for rank in part.rank_folders),
            tuple(loose for part in parts for loose in part.loose),
            tuple(archive for part in parts for archive in part.archives),
        )


def _is_rank_folder(folder: Folder) -> bool:
    try:
        kinds = (kind for kind in FORMATS.values() if not kind.is_in_job_folder)
        return any(kind.recognises(folder) and not kind.stands_alone(folder) for kind in kinds)
    except OSError:
        # The walk meets the same error, and reports it.
        return False
