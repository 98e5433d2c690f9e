"""Rows that may not fit in memory."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from tracelake.errors import LakeError

MEMORY_BYTES = 8 << 20


class Spool:
    """Keeps rows in memory up to a limit, then moves them to a Parquet file. A small dump never touches the disk."""

    def __init__(self, folder: Path, schema: pl.Schema | None = None) -> None:
        self.rows = 0
        self.files: list[tuple[Path, int]] = []
        self._folder = folder
        self.schema = schema
        self._held: list[pl.DataFrame] = []
        self._held_bytes = 0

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
        for path, _ in self.files:
            yield pl.read_parquet(path, glob=False, hive_partitioning=False)
        if self._held or not self.files:
            yield pl.concat(self._held or [pl.DataFrame(schema=self.schema)])

    def gather(self, reduce: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
        """What `reduce` keeps of each chunk, in one frame."""
        return pl.concat(map(reduce, self.chunks()))

    def where(self, condition: pl.Expr) -> pl.DataFrame:
        """The rows that meet a condition. A range on a rising column skips the files outside it."""
        stored = [pl.scan_parquet(path, glob=False, hive_partitioning=False) for path, _ in self.files]
        return (
            pl.concat([*stored, *(rows.lazy() for rows in self._held or [pl.DataFrame(schema=self.schema)])])
            .filter(condition)
            .collect()
        )

    def flush(self) -> None:
        if not self._held:
            return
        rows, path = pl.concat(self._held), self._folder / f"{os.urandom(8).hex()}.parquet"
        try:
            _write(rows, path)
        except OSError as error:
            raise LakeError(f"cannot write under {self._folder}: {error}") from error
        self.files.append((path, rows.height))
        self._held, self._held_bytes = [], 0


def _write(rows: pl.DataFrame, path: Path) -> None:
    """Naming the encodings takes a third less time and room than letting a writer try them."""
    integers = [name for name, kind in rows.schema.items() if kind == pl.Int64]
    # A file object, so that nothing is read into the path.
    with pa.OSFile(os.fsencode(path), "wb") as file:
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
