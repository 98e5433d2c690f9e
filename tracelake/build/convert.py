"""Converting one dump. This runs on a worker, and leaves files and a receipt in the lake."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

import msgspec

from tracelake.build.origins import origin_of
from tracelake.build.retain import Rank, has_only_lost_files
from tracelake.catalog.schemas import schemas
from tracelake.dumps.dump import Dump, Format
from tracelake.errors import LakeError, TransientError
from tracelake.fingerprints import checksum, fingerprint
from tracelake.lake.lake import Lake, receipts_folder, scratch_folder
from tracelake.lake.manifest import ERRORS_KEPT, Part, Piece, Receipt
from tracelake.storage import Store, storable

if TYPE_CHECKING:
    import polars as pl

    from tracelake.readers.conversion import Conversion
    from tracelake.readers.conversion.spool import Spool

# Called with a stage's name, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Task:
    lake: Lake
    run: str
    source: Store
    dump: Dump
    part: Part
    read: str
    # Earlier conversions of this rank, in case its files were only touched.
    earlier: tuple[Receipt, ...] = ()
    # Of a dump that grows: its rows in the run's last version, by table.
    carried: tuple[tuple[str, Piece], ...] = ()
    # This rank's whole pieces in the run's last version. One that comes out the same is not stored twice.
    held: tuple[tuple[str, Piece], ...] = ()
    # What the lake holds of this dump, if that is whole.
    ingested: Rank | None = None
    # Set when converting it has killed a worker: then only that is recorded.
    failure: str | None = None

    @classmethod
    def of(cls, lake: Lake, run: str, source: Store, dump: Dump, path: str, kind: Format) -> "Task":
        assert dump.rank is not None
        return cls(lake, run, source, dump, Part(dump.rank, storable(path), dump.reader, kind.version, ""), kind.read)

    def key(self, contents: list[object]) -> str:
        """Of all that decides the rows, given something that stands for the content of each file."""
        dump = self.dump
        names = [storable(file.path.removeprefix(dump.job).lstrip("/")) for file in dump.files]
        problems = [(problem.key, problem.arguments) for problem in dump.problems]
        return fingerprint(self.run, self.part, dump.options, problems, names, contents)

    @property
    def receipt_path(self) -> str:
        """Named after sizes and times, so that an unchanged dump is known without opening a file of it."""
        stamps = self.key([*(file.stamp for file in self.dump.files), *(s.fingerprint for s in schemas().values())])
        return f"{receipts_folder(self.run)}/{self.part.rank}-{stamps}.json"


@dataclass(frozen=True)
class Converted:
    receipt: Receipt
    was_reused: bool


def convert(task: Task, progress: Progress = lambda stage, done, total: None) -> Converted:
    store, dump = task.lake.store, task.dump
    with store.scratch(scratch_folder(task.run)) as scratch:
        fetch = cache(lambda path: task.source.fetch(path, scratch))
        grows = dump.options.get("grows")
        checksums = {} if grows else {file.path: _content(fetch, file.path) for file in dump.files}
        key = task.key([file.stamp if grows else checksums[file.path] for file in dump.files])
        if task.ingested and has_only_lost_files(task.ingested, origin := origin_of(dump, task.part, checksums)):
            return Converted(Receipt(task.part, {}, {}, origin), was_reused=True)
        receipt = next((receipt for receipt in task.earlier if receipt.part.key == key), None)
        was_reused, is_steady = receipt is not None, True
        if receipt is None:
            conversion = _read(task, fetch, scratch, progress)
            is_steady = not conversion.is_unsteady
            tables, errors = conversion.finish(), conversion.problems.errors()
            # What may not recur gets a key of its own, so that the good result and other failures differ from it.
            key = key if is_steady else fingerprint(key, "unsteady", errors)
            part = msgspec.structs.replace(task.part, key=key, errors=tuple(errors[:ERRORS_KEPT]))
            pieces = {table: _piece(task, part, table, *written) for table, written in tables.items()}
            receipt = Receipt(part, pieces, {table: schemas()[table].fingerprint for table in pieces})
    receipt = msgspec.structs.replace(receipt, origin=origin_of(dump, receipt.part, checksums))
    if is_steady:
        store.create(task.receipt_path, msgspec.json.encode(receipt))
    return Converted(receipt, was_reused)


def record_death(task: Task) -> Converted:
    return convert(replace(task, failure="the worker died twice while reading it, perhaps for lack of memory"))


def _read(task: Task, fetch: Callable[[str], Path], scratch: Path, progress: Progress) -> "Conversion":
    from tracelake.readers.common.phases import write_phases
    from tracelake.readers.common.unmarked import infer_steps
    from tracelake.readers.conversion import Conversion

    conversion, failure = Conversion(task.dump, task.run, fetch, scratch), task.failure
    conversion.earlier = {table: partial(_rows, task, piece, scratch) for table, piece in task.carried}
    conversion.progress = progress
    read = resolve_name(task.read)
    try:
        if not failure:
            with conversion.reading(conversion.files.relative(task.dump.path)):
                read(conversion)
                infer_steps(conversion)
                write_phases(conversion)
    except (LakeError, TransientError):
        raise
    except Exception as error:
        # One strange dump must not cost the other ranks. What it left half written cannot be trusted.
        conversion, failure = Conversion(task.dump, task.run, fetch, scratch), f"{type(error).__name__}: {error}"
    if failure:
        conversion.problems.add("error", "reader_failed", cause=failure[:300])
        conversion.is_unsteady = True
    for file in task.dump.files:
        if not task.dump.options.get("grows") and task.source.stamp_after_reading(file.path) != file.stamp:
            conversion.problems.add("error", "changed_while_read", conversion.files.relative(file.path))
            conversion.is_unsteady = True
    return conversion


def _rows(task: Task, piece: Piece, scratch: Path) -> Iterator["pl.DataFrame"]:
    import polars as pl

    for file in piece.files:
        yield pl.read_parquet(task.lake.store.fetch(file.path, scratch), glob=False, hive_partitioning=False)


def _piece(task: Task, part: Part, table: str, spool: "Spool", repeats: int) -> Piece:
    key = fingerprint(part.key, schemas()[table].fingerprint)
    if same := next((piece for name, piece in task.held if (name, piece.key) == (table, key)), None):
        return same
    files = tuple(task.lake.keep(task.run, table, path, rows) for path, rows in spool.files)
    return Piece(key, files, part.rank, {"grain": repeats} if repeats else {})


def _content(fetch: Callable[[str], Path], path: str) -> str | None:
    try:
        return checksum(fetch(path))
    except OSError:
        # The reader will meet the same error, and report it.
        return None
