"""A reader's whole world: the files of one dump, and the tables that it fills."""

import json
import posixpath
import re
import sqlite3
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import adbc_driver_manager
import duckdb
import polars as pl

from tracelake.catalog.schemas import schemas
from tracelake.dumps.dump import Dump, Problem, Severity
from tracelake.errors import InputError, LakeError
from tracelake.messages import render
from tracelake.readers.spool import Spool
from tracelake.storage import storable

DAY_NS = 24 * 3600 * 10**9
YEAR_NS = 365 * DAY_NS
# A clock that reads less has not counted from the Unix epoch, but from the start of its machine.
EPOCH_FLOOR_NS = 10**17
_TYPES: dict[str, pl.DataType] = {
    "BIGINT": pl.Int64(),
    "BIGINT[]": pl.List(pl.Int64),
    "BOOLEAN": pl.Boolean(),
    "DOUBLE": pl.Float64(),
    "DOUBLE[]": pl.List(pl.Float64),
    "VARCHAR": pl.String(),
    "VARCHAR[]": pl.List(pl.String),
}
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


@cache
def polars_schema(table: str) -> pl.Schema:
    return pl.Schema({name: _TYPES[kind] for name, kind in schemas()[table].types.items()})


class Conversion:
    """One dump being turned into tables. Files are named by their path from the job's folder."""

    def __init__(self, dump: Dump, run: str, fetch: Callable[[str], Path], scratch: Path) -> None:
        self.dump = dump
        self.scratch = scratch
        self.files = [self.relative(file.path) for file in dump.files]
        # Columns of `ranks`, as far as the reader learns them.
        self.facts: dict[str, Any] = {"format": dump.reader, "captured_ns": dump.captured_ns}
        # When collection ran, if the dump says so.
        self.declared_window: tuple[int, int] | None = None
        # A failure that may not recur, such as an I/O error: the result is not kept for reuse.
        self.is_unsteady = False
        # From the host's monotonic clock, which older exports use, to the Unix epoch.
        self.clock_offset_ns: int | None = None
        # For a dump that grows: the rows of each table from the last time that it was converted.
        self.earlier: dict[str, Callable[[], Iterator[pl.DataFrame]]] = {}
        self._run, self._fetch = run, fetch
        self._adopted: dict[str, Path] = {}
        self._tables: dict[str, Spool] = {}
        self._devices: list[tuple[int, int, str]] = []
        self._problems = [Problem(p.severity, self.relative(p.path), p.key, p.arguments) for p in dump.problems]
        self._counts: Counter[tuple[Severity, str, str, str]] = Counter()
        self._current = self.relative(dump.path)

    def relative(self, path: str) -> str:
        return posixpath.relpath(path or ".", self.dump.job or ".")

    def find(self, pattern: str) -> list[str]:
        """The files whose path ends in a regular expression, from a folder boundary on, in any letter case."""
        return [name for name in self.files if re.search(f"(?:^|/)(?:{pattern})$", name, re.IGNORECASE)]

    def path(self, name: str) -> Path:
        return self._adopted.get(name) or self._fetch(posixpath.normpath(posixpath.join(self.dump.job, name)))

    def adopt(self, name: str, path: Path) -> None:
        """Treat a file under `scratch` as one of the dump's."""
        self._adopted[name] = path
        self.files.append(name)

    def on_epoch(self, time_ns: pl.Expr) -> pl.Expr:
        if not self.clock_offset_ns:
            return time_ns
        is_monotonic = time_ns.is_between(1, EPOCH_FLOOR_NS)
        return pl.when(is_monotonic).then(time_ns + self.clock_offset_ns).otherwise(time_ns)

    def own(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Where one folder's devices are separate ranks, this one's rows. Rows of no device go to the first."""
        devices = self.dump.options.get("devices", ())
        if len(devices) < 2 or "device" not in rows.columns:
            return rows
        return rows.filter(pl.col("device").fill_null(devices[0]) == self.dump.device)

    @property
    def owns_host(self) -> bool:
        """Whether the host's data is this rank's, so that it is not counted once for each device."""
        return bool(self.dump.device == next(iter(self.dump.options.get("devices", ())), self.dump.device))

    @contextmanager
    def reading(self, name: str) -> Iterator[Attempt]:
        """Turns a damaged file into a problem, so that the dump's other files are still read."""
        attempt, outer, self._current = Attempt(), self._current, name
        try:
            yield attempt
            attempt.succeeded = True
        except _DAMAGE as error:
            if "No space left" in str(error):
                raise LakeError(f"cannot write under {self.scratch}: the disk is full") from error
            self.is_unsteady |= isinstance(error, OSError) and error.errno is not None
            cause = getattr(error, "strerror", None) or str(error).strip().partition("\n")[0]
            self.problem("error", "unreadable", cause=cause[:300] or type(error).__name__)
        finally:
            self._current = outer

    def problem(self, severity: Severity, key: str, path: str | None = None, **arguments: Any) -> None:
        """Record something skipped, repaired or assumed; by default, of the file being read."""
        problem = Problem(severity, path or self._current, key, arguments)
        if problem not in self._problems:
            self._problems.append(problem)

    def errors(self) -> list[str]:
        rows = (_problem_row(problem) for problem in self._problems if problem.severity == "error")
        return [f"{row['path']}: {row['message']}" for row in rows]

    def has_error(self, name: str) -> bool:
        return any(problem.severity == "error" and problem.path == name for problem in self._problems)

    def has_counted(self, key: str) -> bool:
        return any(counted == key for _, counted, *_ in self._counts)

    def count(self, severity: Severity, key: str, count: int, what: str) -> None:
        """A problem that block after block adds to. Its message takes `count` and `what`."""
        if count:
            self._counts[severity, key, self._current, what] += count

    def note_device(self, device: int | None, *, trust: int) -> None:
        """The file being read names the device. The most trusted wins; above 0, a disagreement is reported."""
        if device is not None and device >= 0:
            self._devices.append((trust, device, self._current))

    @property
    def device(self) -> int | None:
        return max(self._devices, key=lambda noted: noted[0])[1] if self._devices else self.dump.device

    def spool(self) -> Spool:
        """Working rows that are not a table."""
        return Spool(self.scratch)

    def table(self, table: str) -> Spool:
        """The rows written so far."""
        if table not in self._tables:
            self._tables[table] = Spool(self.scratch, polars_schema(table))
        return self._tables[table]

    def discard(self, *tables: str) -> None:
        for table in tables:
            self._tables.pop(table, None)

    def write(self, table: str, rows: pl.DataFrame) -> None:
        """Add rows. Columns that they lack are NULL, and those that the table lacks are left out."""
        if not (rows := self.own(rows)).is_empty():
            self.table(table).add(self.conform(table, self._near_the_capture(table, rows)))

    def conform(self, table: str, rows: pl.DataFrame) -> pl.DataFrame:
        """The rows in exactly the table's columns, without those that lack a required value."""
        given, known = rows.schema, {"run": self._run, "rank": self.dump.rank}
        columns = []
        for name, kind in polars_schema(table).items():
            if name in given and name not in known:
                columns.append(rows[name] if given[name] == kind else rows[name].cast(kind))
            else:
                columns.append(pl.Series(name, [known.get(name)], kind).new_from_index(0, rows.height))
        rows = pl.DataFrame(columns)
        lacking = [c.name for c in schemas()[table].columns if c.required and rows[c.name].has_nulls()]
        if not lacking:
            return rows
        whole = rows.drop_nulls(lacking)
        self.count("error", "rows_without_value", rows.height - whole.height, " or ".join(lacking))
        return whole

    def finish(self) -> dict[str, tuple[Spool, int]]:
        """Every table that has rows: on disk, and with the number of rows that repeat another's key."""
        self._current = self.relative(self.dump.path)
        if any(spool.rows for table, spool in self._tables.items() if table not in _DESCRIPTIVE):
            self._write_rank()
        elif not any(problem.severity == "error" for problem in self._problems):
            self.problem("error", "nothing_recorded")
        for (severity, key, path, what), count in self._counts.items():
            self.problem(severity, key, path, count=count, what=what)
        self.write("read_problems", pl.DataFrame([_problem_row(problem) for problem in self._problems]))
        written = {table: (spool, _repeats(table, spool)) for table, spool in self._tables.items() if spool.rows}
        for spool, _ in written.values():
            spool.flush()
        return written

    def _write_rank(self) -> None:
        for trust, device, path in self._devices:
            if trust and device != self.device:
                self.problem("warning", "device_conflict", path, named=device, used=self.device)
        known = {"device": self.device, "path": storable(self._current), "is_rank_assumed": self.dump.is_rank_assumed}
        self.write("ranks", pl.DataFrame([known | self.facts]))

    def _near_the_capture(self, table: str, rows: pl.DataFrame) -> pl.DataFrame:
        # Only what is absurd: `write_kernels` is stricter, but the host may work long before the first kernel.
        column = next((name for name in ("start_ns", "time_ns") if name in rows.columns), None)
        if column is None or not rows[column].dtype.is_integer():
            return rows
        times = rows[column]
        middle = int(times.median() or 0)  # type: ignore[arg-type]
        is_near = times.is_between(middle - YEAR_NS, middle + YEAR_NS)
        if is_near.all() or middle < YEAR_NS:
            return rows
        near = rows.filter(is_near.fill_null(True))
        self.count("warning", "events_set_aside", rows.height - near.height, table)
        return near


def _repeats(table: str, spool: Spool) -> int:
    key = [column for column in schemas()[table].grain if column != "rank"]
    return spool.rows - spool.gather(lambda rows: rows.select(key)).n_unique() if key else 0


def _problem_row(problem: Problem) -> dict[str, str]:
    arguments = json.dumps(problem.arguments, ensure_ascii=False).encode(errors="replace").decode()
    return {
        "path": storable(problem.path),
        "severity": problem.severity,
        "message_key": problem.key,
        "message_args": arguments,
        "message": render(problem.key, arguments),
    }
