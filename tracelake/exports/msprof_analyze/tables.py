"""The vendor's tables, as queries over a run."""

import sqlite3
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from tracelake.declarations import named_queries
from tracelake.duck import identifier
from tracelake.lake.lake import Lake
from tracelake.lake.pairs import Side, SidesSession

_HERE = Path(__file__).parent
# Text that is a number is stored as one in these, as the vendor's are; a stage's row has `NA`.
_INDICES = ("dp_index", "pp_index", "tp_index")


def open_tables(lake: Lake, side: Side, baseline: Side | None, settings: Mapping[str, Any]) -> SidesSession:
    """A session in which each query is a table. `whole.*` is the run before it was narrowed."""
    pair = {"base": baseline, "new": side} if baseline else {}
    known = {**settings, "step_id": side.step, "location": side.version.location}
    queries = {name: query.text for name, query in named_queries(_HERE / "queries").items()}
    session = SidesSession(lake, {**pair, "whole": Side(side.version), "main": side}, known, queries)
    session.connection.execute((_HERE / "macros.sql").read_text("utf-8"))
    return session


def store_table(database: sqlite3.Connection, name: str, rows: pl.DataFrame) -> None:
    """Replace a table. Like the vendor's tool, leave out one that has no rows."""
    database.execute(f"DROP TABLE IF EXISTS {identifier(name)}")
    if rows.is_empty():
        return
    columns = ", ".join(f"{identifier(column)} {_declared(column, kind)}" for column, kind in rows.schema.items())
    database.execute(f"CREATE TABLE {identifier(name)} ({columns})")
    database.executemany(f"INSERT INTO {identifier(name)} VALUES ({', '.join('?' * rows.width)})", rows.iter_rows())


def _declared(column: str, kind: pl.DataType) -> str:
    if kind.is_integer() or kind == pl.Boolean or column in _INDICES:
        return "INTEGER"
    return "REAL" if kind.is_float() else "TEXT"
