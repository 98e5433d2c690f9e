"""Rows that may not fit in memory."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from tracelake.errors import LakeError
from tracelake.readers.conversion.background import ahead, behind

MEMORY_BYTES = 8 << 20


class Spool:
    """Keeps rows in memory up to a limit, then moves them to a Parquet file. A small dump never touches the disk."""

    def __init__(self, folder: Path, schema: pl.Schema | None = None) -> None:
        self.rows = 0
        self._files: list[tuple[Path, int]] = []
        self._await_writing: Callable[[], None] = lambda: None
        self._folder = folder
        self.schema = schema
        # Gets the rows that are about to go to the disk, and gives those that still have to. `rows` counts them all.
        self.sieve: Callable[[pl.DataFrame], pl.DataFrame] = lambda rows: rows
        self._held: list[pl.DataFrame] = []
        self._held_bytes = 0

    @property
    def files(self) -> list[tuple[Path, int]]:
        """Each with its number of rows, and written to its end."""
        self._await_writing()
        return self._files

    def add(self, rows: pl.DataFrame) -> None:
        self.schema = self.schema or rows.schema
        if rows.is_empty():
            return
        if self._held_bytes > MEMORY_BYTES:
            self.flush()
        self.rows += rows.height
        self._held.append(rows)
        self._held_bytes += int(rows.estimated_size())

    def chunks(self) -> Iterator[pl.DataFrame]:
        """All rows, a bounded number at a time. There is always a chunk, though it may be empty."""
        if self.files:
            yield from ahead(pl.read_parquet(path, glob=False, hive_partitioning=False) for path, _ in self.files)
        if self._held or not self.files:
            yield pl.concat(self._held or [pl.DataFrame(schema=self.schema)])

    def gather(self, reduce: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
        """What `reduce` keeps of each chunk, in one frame."""
        return pl.concat(map(reduce, self.chunks()))

    def where(self, condition: pl.Expr, *columns: str | pl.Expr) -> pl.DataFrame:
        """The rows that meet a condition. A range on a rising column skips the files outside it."""
        stored = [pl.scan_parquet(path, glob=False, hive_partitioning=False) for path, _ in self.files]
        return (
            pl.concat([*stored, *(rows.lazy() for rows in self._held or [pl.DataFrame(schema=self.schema)])])
            .filter(condition)
            .select(columns or pl.all())
            .collect(engine="in-memory")
        )

    def flush(self) -> None:
        if not self._held:
            return
        rows, path = self.sieve(pl.concat(self._held)), self._folder / f"{os.urandom(8).hex()}.parquet"
        self._held, self._held_bytes = [], 0
        if rows.is_empty():
            return
        self.files.append((path, rows.height))
        # A file object, so that nothing is read into the path. It is made at once, while its folder is sure to last.
        with _writing_under(self._folder):
            file = pa.OSFile(os.fsencode(path), "wb")
        self._await_writing = behind(lambda: _write(rows, file, self._folder))


@contextmanager
def _writing_under(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LakeError(f"cannot write under {folder}: {error}") from error


def _write(rows: pl.DataFrame, file: pa.OSFile, folder: Path) -> None:
    """Naming the encodings takes a third less time and room than letting a writer try them."""
    integers = [name for name, kind in rows.schema.items() if kind == pl.Int64]
    with _writing_under(folder), file:
        pq.write_table(
            rows.to_arrow(compat_level=pl.CompatLevel.newest()),
            file,
            compression="zstd",
            compression_level=1,
            use_dictionary=[name for name, kind in rows.schema.items() if kind == pl.String],
            column_encoding=dict.fromkeys(integers, "DELTA_BINARY_PACKED"),
            write_statistics=[*integers, "run"],
            store_schema=False,
        )
