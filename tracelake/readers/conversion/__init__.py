"""A reader's whole world: the files of one dump, and the tables that it fills."""

import errno
import os
import shutil
import sqlite3
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import adbc_driver_manager
import duckdb
import polars as pl

from tracelake.catalog.schemas import schemas
from tracelake.dumps.dump import Dump
from tracelake.errors import InputError, TransientError, is_transient
from tracelake.readers.conversion.clock import Clock
from tracelake.readers.conversion.files import Files
from tracelake.readers.conversion.problems import Problems
from tracelake.readers.conversion.rank import Rank
from tracelake.readers.conversion.spool import Spool
from tracelake.readers.conversion.tables import Tables
from tracelake.storage import storable
from tracelake.text import UTF8, file_encoding

# What the libraries raise on a damaged file.
_DAMAGE = (
    InputError,
    OSError,
    EOFError,
    ValueError,
    OverflowError,
    sqlite3.Error,
    zlib.error,
    duckdb.Error,
    adbc_driver_manager.Error,
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
)
# A dump that fills only these has nothing to analyse.
_DESCRIPTIVE = ("ranks", "metadata", "declared_groups", "read_problems")


@dataclass
class Attempt:
    succeeded: bool = False


class Conversion:
    def __init__(self, dump: Dump, run: str, fetch: Callable[[str], Path], scratch: Path) -> None:
        self.dump, self.scratch, self.files, self.clock = dump, scratch, Files(dump, fetch), Clock()
        found = [replace(problem, path=self.files.relative(problem.path)) for problem in dump.problems]
        self.problems = Problems(found, self.files.relative(dump.path), self.files.real)
        self.rank = Rank(dump, self.problems)
        self.tables = Tables(run, self.rank, self.problems, scratch)
        # A failure that may not recur, such as an I/O error: the result is not kept for reuse.
        self.is_unsteady = False
        # For a dump that grows: the rows of each table from the last time that it was converted.
        self.earlier: dict[str, Callable[[], Iterator[pl.DataFrame]]] = {}
        # Told of what is being counted, how much of it is done, and how much there is.
        self.progress: Callable[[str, int, int], None] = lambda stage, done, total: None

    @contextmanager
    def reading(self, name: str) -> Iterator[Attempt]:
        """Turns a damaged file into a problem, so that the dump's other files are still read."""
        attempt, outer, self.problems.current = Attempt(), self.problems.current, name
        try:
            yield attempt
            attempt.succeeded = True
        except (*_DAMAGE, MemoryError, RuntimeError) as error:
            cause = getattr(error, "strerror", None) or str(error).strip().partition("\n")[0] or type(error).__name__
            # A bad sector may never mend, and must not keep the other ranks out.
            if is_transient(error) and getattr(error, "errno", None) != errno.EIO:
                raise TransientError(f"{name} could not be read just now: {self._placed(cause)}") from error
            if not isinstance(error, _DAMAGE):
                raise
            self.is_unsteady |= isinstance(error, OSError) and error.errno is not None
            self.problems.add("error", "unreadable", cause=cause[:300])
        finally:
            self.problems.current = outer

    def _placed(self, cause: str) -> str:
        """Archives are unpacked under TMPDIR and rows are written under the lake, so either may be full."""
        fullest = min(tempfile.gettempdir(), str(self.scratch), key=lambda folder: shutil.disk_usage(folder).free)
        return f"the disk of {fullest} is full" if os.strerror(errno.ENOSPC) in cause else cause[:300]

    def as_utf8(self, path: Path) -> Path:
        """The text file itself, or a copy of one that was saved in another encoding."""
        if (encoding := file_encoding(path)) in UTF8:
            return path
        self.problems.add("warning", "other_encoding", encoding=encoding)
        copy = self.scratch / "utf8"
        with path.open(encoding=encoding, errors="replace") as source, copy.open("w", encoding="utf-8") as target:
            shutil.copyfileobj(source, target)
        return copy

    def spool(self) -> Spool:
        """Working rows that are not a table."""
        return Spool(self.scratch)

    def finish(self) -> dict[str, tuple[Spool, int]]:
        """Every table that has rows: on disk, and with the number of rows that repeat another's key."""
        if self.tables.filled().keys() - _DESCRIPTIVE:
            self.tables.write("ranks", pl.DataFrame([self.rank.row(storable(self.problems.current))]))
        elif not self.problems.errors():
            self.problems.add("error", "nothing_recorded")
        self.tables.write("read_problems", pl.DataFrame(self.problems.rows()))
        written = {table: (spool, _repeats(table, spool)) for table, spool in self.tables.filled().items()}
        for spool, _ in written.values():
            spool.flush()
        return written


def _repeats(table: str, spool: Spool) -> int:
    key = [column for column in schemas()[table].grain if column != "rank"]
    return spool.rows - spool.gather(lambda rows: rows.select(key)).n_unique() if key else 0
