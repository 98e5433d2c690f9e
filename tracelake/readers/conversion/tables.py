"""The ingested tables of one rank, as they are being filled."""

from functools import cache, lru_cache
from pathlib import Path

import polars as pl

from tracelake.catalog.schemas import schemas
from tracelake.readers.conversion.clock import DAY_NS
from tracelake.readers.conversion.problems import Problems
from tracelake.readers.conversion.rank import Rank
from tracelake.readers.conversion.spool import Spool

YEAR_NS = 365 * DAY_NS
_TYPES: dict[str, pl.DataType] = {
    "BIGINT": pl.Int64(),
    "BIGINT[]": pl.List(pl.Int64),
    "BOOLEAN": pl.Boolean(),
    "DOUBLE": pl.Float64(),
    "DOUBLE[]": pl.List(pl.Float64),
    "VARCHAR": pl.String(),
    "VARCHAR[]": pl.List(pl.String),
}


@cache
def polars_schema(table: str) -> pl.Schema:
    return pl.Schema({name: _TYPES[kind] for name, kind in schemas()[table].types.items()})


@lru_cache(maxsize=4096)
def _one_value(table: str, column: str, value: str | int | None) -> pl.Series:
    """Making it takes longer than repeating it."""
    return pl.Series(column, [value], polars_schema(table)[column])


class Tables:
    def __init__(self, run: str, rank: Rank, problems: Problems, scratch: Path) -> None:
        self._run, self._rank, self._problems, self._scratch = run, rank, problems, scratch
        self._tables: dict[str, Spool] = {}

    def __getitem__(self, table: str) -> Spool:
        """The rows written so far."""
        if table not in self._tables:
            self._tables[table] = Spool(self._scratch, polars_schema(table))
        return self._tables[table]

    def discard(self, *tables: str) -> None:
        for table in tables:
            self._tables.pop(table, None)

    def write(self, table: str, rows: pl.DataFrame) -> None:
        """Add rows. Columns that they lack are NULL, and those that the table lacks are left out."""
        if not (rows := self._rank.own(rows)).is_empty():
            self[table].add(self.conform(table, self._near_the_capture(table, rows)))

    def conform(self, table: str, rows: pl.DataFrame) -> pl.DataFrame:
        """The rows in exactly the table's columns, without those that lack a required value."""
        given, known = rows.schema, {"run": self._run, "rank": self._rank.dump.rank}
        columns = []
        for name, kind in polars_schema(table).items():
            if name in given and name not in known:
                columns.append(rows[name] if given[name] == kind else rows[name].cast(kind))
            else:
                columns.append(_one_value(table, name, known.get(name)).new_from_index(0, rows.height))
        rows = pl.DataFrame(columns)
        lacking = [c.name for c in schemas()[table].columns if c.required and rows[c.name].has_nulls()]
        if not lacking:
            return rows
        whole = rows.drop_nulls(lacking)
        self._problems.count("error", "rows_without_value", rows.height - whole.height, " or ".join(lacking))
        return whole

    def filled(self) -> dict[str, Spool]:
        return {table: spool for table, spool in self._tables.items() if spool.rows}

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
        self._problems.count("warning", "events_set_aside", rows.height - near.height, table)
        return near
