"""A lake's layout, and the reading and publishing of versions."""

import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from tracelake.errors import LakeError, MissingRowsWarning, UsageError, suggest
from tracelake.fingerprints import checksum
from tracelake.lake.founding import FORMAT, MARKER, Marker, found
from tracelake.lake.listing import Listing
from tracelake.lake.manifest import File, Origin, Source, Version
from tracelake.lake.ownership import own_files, remove_own
from tracelake.storage import LocalStore, open_store

RUN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9._-]{0,127}")
# Marks on the runs that have changed since the tables over all runs were made.
CHANGES = "overview/changed"
_Record = TypeVar("_Record")
# How a manifest begins.
_MANIFEST_START = re.compile(rb'\{\s*"run"\s*:\s*"([^"]*)"')


class _Place(msgspec.Struct):
    location: str


class Lake:
    """A folder or an S3 prefix that holds runs."""

    def __init__(self, location: str | os.PathLike[str], *, create: bool = False, dumps: Iterable[str] = ()) -> None:
        """A lake that is created is no more open than the addresses in `dumps`."""
        self.store = open_store(location)
        if create and not self.store.stamp(MARKER):
            found(self.store, dumps)
        marker = self.record(MARKER, Marker)
        if marker is None:
            raise UsageError(
                f"there is no lake at {self.store.root}. Make one with `tracelake run DUMPS`, or use --lake"
            )
        if marker.format > FORMAT:
            raise LakeError(
                f"the lake at {self.store.root} has the newer format {marker.format}, and this tracelake knows "
                f"only format {FORMAT}. Upgrade tracelake"
            )

    def runs(self) -> list[str]:
        """The runs that have a version."""
        return list(filter(self.has_run, self.names()))

    def names(self) -> list[str]:
        """The runs, the names taken by those that are dropped or not yet published, and any strangers among them."""
        return [name for name in self.store.names("runs") if RUN_NAME.fullmatch(name)]

    def has_run(self, name: str) -> bool:
        try:
            return bool(self.version_numbers(name)) and self.is_run(name)
        except PermissionError:
            # Whoever opens it meets the same error, and reports it.
            return True

    def is_run(self, name: str) -> bool:
        """Whether tracelake made `runs/NAME`. It may be the user's own folder, or a link to a run or a copy of one."""
        if numbers := self.version_numbers(name):
            with suppress(FileNotFoundError):
                if start := _MANIFEST_START.match(self.store.read(version_path(name, numbers[-1]), 256)):
                    return start[1] == name.encode()
        elif self.store.is_linked(f"runs/{name}"):
            return False
        return bool(self.claim(name) or self.dropped(name) or own_files(self.store, data_folder(name)))

    def version_numbers(self, run: str) -> list[int]:
        names = self.store.names(f"runs/{run}/versions") if RUN_NAME.fullmatch(run) else []
        return sorted(int(name[:-5]) for name in names if re.fullmatch(r"([0-9]{6}|[1-9][0-9]{6,})\.json", name))

    def latest(self, run: str) -> Version | None:
        numbers = self.version_numbers(run)
        return self._manifest(run, numbers[-1]) if numbers else None

    def newest_versions(self, runs: Iterable[str] | None = None) -> list[Version]:
        """Of every run, oldest first, and for reading only. A run that cannot be read costs a warning, and no other."""
        listing, versions = Listing(), []
        for run in self.names() if runs is None else runs:
            try:
                for number in self.version_numbers(run)[-1:]:
                    version = self._decoded(version_path(run, number), listing.decode)
                    versions += [version] if version and version.run == run else []
            except (LakeError, PermissionError) as error:
                warnings.warn(f"{run} is left out: {error}", MissingRowsWarning, stacklevel=2)
        return sorted(versions, key=lambda version: version.published)

    def version(self, run: str, number: int | None = None) -> Version:
        """The newest, unless a number is given."""
        numbers = self.version_numbers(run)
        if not numbers:
            raise self.no_such_run(run)
        version = self._manifest(run, numbers[-1] if number is None else number)
        if version is None:
            raise UsageError(f"{run} has no version {number}; it has {', '.join(map(str, numbers[-20:]))}")
        return version

    def last_read(self, version: Version) -> str:
        """When dumps were last read for it. Release 0.1.0 did not record that, but shows it by which ranks changed."""
        earlier = [] if version.made else [n for n in self.version_numbers(version.run) if n < version.number]
        with suppress(LakeError):
            for before in (self.version(version.run, number) for number in reversed(earlier)):
                if not set(version.parts) <= set(before.parts):
                    break
                version = before
        return min(version.published, version.read_earlier or version.published)

    def was_removed(self, version: Version) -> bool:
        """Whether `gc` or `drop` has taken a version away since it was opened."""
        return not self.store.stamp(version_path(version.run, version.number))

    def no_such_run(self, run: str) -> UsageError:
        return UsageError(f"the lake has no run {run}.{suggest(run, self.runs()) or ' `tracelake runs` lists them.'}")

    def claim(self, run: str) -> Source | None:
        """What the name was first taken for. Versions say the same and more, so a damaged claim is no loss."""
        with suppress(LakeError):
            return self.record(source_path(run), Source)
        return None

    def dropped(self, run: str) -> Source | None:
        """What a run was made from, if it has been dropped whole and not asked for since."""
        with suppress(LakeError):
            source = self.record(dropped_path(run), Source)
            return source if source and not self.version_numbers(run) and not self.claim(run) else None
        return None

    def location(self, run: str) -> str | None:
        """The job's folder that the name stands for now. It costs far less than `source`."""
        for number in self.version_numbers(run)[-1:]:
            return place.location if (place := self.record(version_path(run, number), _Place)) else None
        return source.location if (source := self.claim(run) or self.dropped(run)) else None

    def source(self, run: str) -> Source | None:
        """What the name stands for now, dropped ranks included."""
        latest = self.latest(run)
        return self.source_of(latest) if latest else self.claim(run) or self.dropped(run)

    def source_of(self, version: Version) -> Source:
        return Source.of(version, (*self.origins(version), *version.dropped))

    def origins(self, version: Version) -> tuple[Origin, ...]:
        """Of each rank. For a version that 0.1.0 wrote, they are what its table `ranks` still tells."""
        if version.origins:
            return version.origins
        import polars as pl

        facts: dict[int, dict[str, Any]] = {}
        for file in version.tables["ranks"].files:
            with suppress(FileNotFoundError, pl.exceptions.PolarsError):
                rows = pl.read_parquet(self.store.read(file.path), columns=["rank", "is_rank_assumed", "captured_ns"])
                facts |= rows.rows_by_key("rank", named=True, unique=True)
        manifest = self.store.stamp(version_path(version.run, version.number))
        origin = partial(Origin, read_before_ns=manifest.modified_ns if manifest else None)
        return tuple(origin(part.rank, part.path, part.reader, **facts.get(part.rank, {})) for part in version.parts)

    def record(self, path: str, kind: type[_Record]) -> _Record | None:
        return self._decoded(path, partial(msgspec.json.decode, type=kind))

    def _decoded(self, path: str, decode: Callable[[bytes], _Record]) -> _Record | None:
        try:
            return decode(self.store.read(path))
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return None
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise LakeError(
                f"{self.store.address(path)} is damaged: {error}. See `tracelake verify --repair`"
            ) from error

    def _manifest(self, run: str, number: int) -> Version | None:
        version = self.record(version_path(run, number), Version)
        if version and version.run != run:
            raise LakeError(f"{self.store.address(f'runs/{run}')} is no run, but a link to {version.run} or a copy")
        return version

    def sizes(self, run: str) -> dict[str, int]:
        """Of the files in a run's folder of data."""
        return {path: stamp.size for path, stamp in self.store.walk(data_folder(run)).items()}

    def missing_files(self, version: Version) -> list[str]:
        sizes = self.sizes(version.run)
        unlisted = (file for file in version.files if sizes.get(file.path) != file.size)
        # On a shared file system, a listing can lag behind what other hosts wrote.
        return [file.path for file in unlisted if not (stamp := self.store.stamp(file.path)) or stamp.size != file.size]

    @contextmanager
    def writing(self, run: str, *, wait: bool = True) -> Iterator[None]:
        """One writer of a run at a time. What a dead one left half done is cleared away."""
        with self.store.lock(lock_path(run), wait=wait):
            self.store.remove(own_files(self.store, scratch_folder(run)))
            yield

    @contextmanager
    def locked(self, path: str) -> Iterator[None]:
        """A lock of the whole lake. Whoever may write into its folder may take it, whatever its maker's umask was."""
        with self.store.lock(path):
            if isinstance(self.store, LocalStore):
                with suppress(OSError):
                    (file := self.store.path / path).chmod(file.parent.stat().st_mode & 0o666)
            yield

    @contextmanager
    def changing(self, run: str) -> Iterator[None]:
        """Marks the run before, in case this process dies, and after, in case another has taken that mark meanwhile."""

        def mark() -> None:
            with suppress(PermissionError):
                self.store.create(f"{CHANGES}/{run}@{os.urandom(12).hex()}", b"")

        mark()
        yield
        mark()

    def put(self, path: str, record: msgspec.Struct, aside: str) -> None:
        """Write a record in place of the last, whole or not at all. It is prepared under the folder `aside`."""
        with self.store.scratch(aside) as scratch:
            (scratch / "record").write_bytes(msgspec.json.encode(record))
            self.store.keep(scratch / "record", path)

    def keep(self, run: str, table: str, finished: Path, rows: int) -> File:
        """Move a Parquet file into the lake, under a name that is never used again."""
        path = f"{data_folder(run)}/{table}-{os.urandom(8).hex()}.parquet"
        file = File(path, rows, finished.stat().st_size, checksum(finished))
        self.store.keep(finished, path)
        return file

    def check_whole(self, draft: Version) -> None:
        if missing := self.missing_files(draft):
            raise LakeError(
                f"{len(missing)} of its files are not in {self.store.root}, such as {missing[0]}, so nothing was "
                f"published for {draft.run}. Every worker must see the lake at that path"
            )

    def publish(self, draft: Version) -> Version:
        """Make the draft its run's newest version, unless that already holds the same."""
        self.check_whole(draft)
        while True:
            latest = self.latest(draft.run)
            if latest and latest.fingerprint == draft.fingerprint:
                return latest
            version = msgspec.structs.replace(draft, number=latest.number + 1 if latest else 1, published=now())
            with self.changing(version.run):
                is_created = self.store.create(version_path(version.run, version.number), msgspec.json.encode(version))
            if is_created:
                if latest is None:
                    remove_own(self.store, [dropped_path(version.run)])
                return version


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def version_path(run: str, number: int) -> str:
    return f"runs/{run}/versions/{number:06}.json"


def staged_path(run: str) -> str:
    return f"runs/{run}/staged.json"


def source_path(run: str) -> str:
    return f"runs/{run}/source.json"


def dropped_path(run: str) -> str:
    return f"runs/{run}/dropped.json"


def lock_path(run: str) -> str:
    return f"runs/{run}/lock"


def receipts_folder(run: str) -> str:
    return f"runs/{run}/receipts"


def scratch_folder(run: str) -> str:
    return f"runs/{run}/scratch"


def data_folder(run: str) -> str:
    # Spelled so that DuckDB can skip the files of other runs without opening them.
    return f"data/run={run}"
