"""A lake's layout, and the reading and publishing of versions."""

import os
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec

from tracelake.errors import LakeError, MissingRowsWarning, UsageError, suggest
from tracelake.fingerprints import checksum
from tracelake.lake.manifest import File, Source, Version
from tracelake.storage import open_store

if TYPE_CHECKING:
    import polars as pl

FORMAT = 1
MARKER = "lake.json"
RUN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9._-]{0,127}")
_Record = TypeVar("_Record")


class _Marker(msgspec.Struct):
    format: int


class Lake:
    """A folder or an S3 prefix that holds runs.

    >>> tracelake.open("lake").sql("SELECT run, verdict FROM run_health")  # doctest: +SKIP
    """

    def __init__(self, location: str | os.PathLike[str], *, create: bool = False) -> None:
        self.store = open_store(location)
        if create and not self.store.stamp(MARKER):
            self.store.create(MARKER, msgspec.json.encode(_Marker(FORMAT)))
        marker = self.record(MARKER, _Marker)
        if marker is None:
            raise UsageError(
                f"there is no lake at {self.store.root}. Make one with `tracelake run DUMPS`, or use --lake"
            )
        if marker.format > FORMAT:
            raise LakeError(
                f"the lake at {self.store.root} has the newer format {marker.format}, and this tracelake knows "
                f"only format {FORMAT}. Upgrade tracelake"
            )

    def sql(self, query: str, *, at: Mapping[str, int | None] | None = None) -> "pl.DataFrame":
        """Run one query on the newest version of every run; or on the runs in `at`, by name and version."""
        from tracelake.lake.query import Session

        with Session(self, at, only_query=query) as session:
            return session.frame(query)

    def runs(self) -> list[str]:
        """The runs that have a version."""
        return [run for run in self.names() if self.version_numbers(run)]

    def names(self) -> list[str]:
        """The runs, and the names taken by those whose first version is not yet published."""
        return [name for name in self.store.names("runs") if RUN_NAME.fullmatch(name)]

    def version_numbers(self, run: str) -> list[int]:
        names = self.store.names(f"runs/{run}/versions") if RUN_NAME.fullmatch(run) else []
        return sorted(int(name[:-5]) for name in names if re.fullmatch(r"[0-9]+\.json", name))

    def latest(self, run: str) -> Version | None:
        numbers = self.version_numbers(run)
        return self.record(version_path(run, numbers[-1]), Version) if numbers else None

    def newest_versions(self) -> list[Version]:
        """Of every run, oldest first. One damaged manifest costs a warning, and not all other runs."""
        versions = []
        for run in self.names():
            try:
                versions.append(self.latest(run))
            except LakeError as error:
                warnings.warn(f"{run} is left out: {error}", MissingRowsWarning, stacklevel=2)
        return sorted(filter(None, versions), key=lambda version: version.published)

    def version(self, run: str, number: int | None = None) -> Version:
        """The newest, unless a number is given."""
        numbers = self.version_numbers(run)
        if not numbers:
            raise self.no_such_run(run)
        found = self.record(version_path(run, numbers[-1] if number is None else number), Version)
        if found is None:
            raise UsageError(f"{run} has no version {number}; it has {', '.join(map(str, numbers[-20:]))}")
        return found

    def no_such_run(self, run: str) -> UsageError:
        return UsageError(f"the lake has no run {run}.{suggest(run, self.runs()) or ' `tracelake runs` lists them.'}")

    def source(self, run: str) -> Source | None:
        """What the name stands for now."""
        claimed = self.record(source_path(run), Source)
        latest = self.latest(run)
        if latest is None:
            return claimed
        earlier = claimed.dumps if claimed and claimed.location == latest.location else ()
        return Source(latest.location, (*earlier, *(part.path for part in latest.parts)))

    def record(self, path: str, kind: type[_Record]) -> _Record | None:
        try:
            return msgspec.json.decode(self.store.read(path), type=kind)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise LakeError(f"{self.store.address(path)} is damaged: {error}") from error

    @contextmanager
    def writing(self, run: str, *, wait: bool = True) -> Iterator[None]:
        """One writer of a run at a time. What a dead one left half done is cleared away."""
        with self.store.lock(lock_path(run), wait=wait):
            self.store.remove(self.store.walk(scratch_folder(run)))
            yield

    def keep(self, run: str, table: str, finished: Path, rows: int) -> File:
        """Move a Parquet file into the lake, under a name that is never used again."""
        path = f"{data_folder(run)}/{table}-{os.urandom(8).hex()}.parquet"
        file = File(path, rows, finished.stat().st_size, checksum(finished))
        self.store.keep(finished, path)
        return file

    def publish(self, draft: Version) -> Version:
        """Make the draft its run's newest version, unless that already holds the same. Its files must be in place."""
        while True:
            latest = self.latest(draft.run)
            if latest and latest.fingerprint == draft.fingerprint:
                return latest
            now = datetime.now(UTC).isoformat(timespec="seconds")
            version = msgspec.structs.replace(draft, number=latest.number + 1 if latest else 1, published=now)
            if self.store.create(version_path(version.run, version.number), msgspec.json.encode(version)):
                return version


def version_path(run: str, number: int) -> str:
    return f"runs/{run}/versions/{number:06}.json"


def source_path(run: str) -> str:
    return f"runs/{run}/source.json"


def lock_path(run: str) -> str:
    return f"runs/{run}/lock"


def receipts_folder(run: str) -> str:
    return f"runs/{run}/receipts"


def scratch_folder(run: str) -> str:
    return f"runs/{run}/scratch"


def data_folder(run: str) -> str:
    # Spelled so that DuckDB can skip the files of other runs without opening them.
    return f"data/run={run}"
