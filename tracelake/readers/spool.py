"""Rows that may not fit in memory."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl

from tracelake.errors import LakeError

MEMORY_BYTES = 8 << 20


class Spool:
    """Keeps rows in memory up to a limit, then moves them to a Parquet file. A small dump never touches the disk."""

    def __init__(self, folder: Path, schema: pl.Schema | None = None) -> None:
        self.rows = 0
        self.files: list[tuple[Path, int]] = []
        self._folder = folder
        self._schema = schema
        self._held: list[pl.DataFrame] = []
        self._held_bytes = 0

    def add(self, rows: pl.DataFrame) -> None:
        self._schema = self._schema or rows.schema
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
            yield pl.concat(self._held or [pl.DataFrame(schema=self._schema)])

    def gather(self, reduce: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
        """What `reduce` keeps of each chunk, in one frame."""
        return pl.concat(map(reduce, self.chunks()))

    def where(self, condition: pl.Expr) -> pl.DataFrame:
        """The rows that meet a condition. A range on a rising column skips the files outside it."""
        stored = [pl.scan_parquet(path, glob=False, hive_partitioning=False) for path, _ in self.files]
        return (
            pl.concat([*stored, *(rows.lazy() for rows in self._held or [pl.DataFrame(schema=self._schema)])])
            .filter(condition)
            .collect()
        )

    def flush(self) -> None:
        if not self._held:
            return
        rows, path = pl.concat(self._held), self._folder / f"{os.urandom(8).hex()}.parquet"
        try:
            # A file object, so that polars reads nothing into the path.
            with path.open("wb") as file:
                rows.write_parquet(file, compression="zstd", compression_level=1)
        except (OSError, pl.exceptions.PolarsError) as error:
            raise LakeError(f"cannot write under {self._folder}: {error}") from error
        self.files.append((path, rows.height))
        self._held, self._held_bytes = [], 0
