"""Running models in DuckDB: the one place where their directives take effect, whatever their scope."""

import threading
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import duckdb

from tracelake.duck import identifier, literal, no_rows, teach
from tracelake.errors import AuditWarning
from tracelake.guard import check_reads_only
from tracelake.messages import render

if TYPE_CHECKING:
    from tracelake.catalog.graph import Catalog
    from tracelake.catalog.models import Model

# Parquet has neither of these types.
_STORABLE = {"HUGEINT": "BIGINT", '"NULL"': "VARCHAR"}


@dataclass(frozen=True)
class Rows:
    # DuckDB's type of each column.
    columns: dict[str, str]
    # None if a model's needs are not met.
    query: str | None


class Executor:
    """Makes tables on a connection as they are needed. A subclass says which are stored; models compute the others."""

    catalog: "Catalog"
    settings: Mapping[str, Any]
    # What rank and run models get as their column `run`.
    run = ""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        self.provided: set[str] = set()
        # What Python models share, by the function that made it.
        self.given: dict[str, object] = {}
        self._copied: set[str] = set()
        self._macros: set[str] = set()
        self._locks: dict[str, threading.Lock] = {}
        self._teaching, self._computing = threading.Lock(), threading.Lock()

    def stored(self, name: str) -> str | None:
        """A query for a table that exists already. A name may have a side, as `base.kernels` has."""
        raise NotImplementedError

    def has_rows(self, name: str, cursor: duckdb.DuckDBPyConnection) -> bool:
        self.provide(name, cursor)
        return bool(cursor.execute(f"SELECT 1 FROM {_quoted(name)} LIMIT 1").fetchall())

    def is_worth_copying(self, name: str) -> bool:
        """Whether a stored table is held in memory, rather than read anew by each query."""
        return False

    def provide(self, name: str, cursor: duckdb.DuckDBPyConnection) -> None:
        """Make a table, a union or a model's rows known by its name. Threads may call it, each with its own cursor."""
        with self._locks.setdefault(name, threading.Lock()):
            if name in self.provided:
                return
            side, dot, table = name.rpartition(".")
            if side == "pair":
                cursor.execute("CREATE SCHEMA IF NOT EXISTS pair")
                self._unite(name, "side", {one: f"{one}.{table}" for one in ("base", "new")}, cursor)
            elif query := self.stored(name):
                self._create(cursor, name, query, is_copied=self.is_worth_copying(name))
            elif members := self.catalog.unions.get(table):
                self._unite(name, "model", {one: side + dot + one for one in members}, cursor)
            else:
                self._compute(self.catalog.models[name], cursor)
            self.provided.add(name)

    def hold(self, name: str, query: str, cursor: duckdb.DuckDBPyConnection) -> int:
        """Provide a query's rows from memory. Gives their number."""
        [(count,)] = self._create(cursor, name, query, is_copied=True).fetchall()
        self.provided.add(name)
        return int(count)

    def forget(self, names: Iterable[str], cursor: duckdb.DuckDBPyConnection) -> None:
        """Free what was provided under these names. It is made anew if it is needed again."""
        for name in self.provided.intersection(names):
            cursor.execute(f"DROP {'TABLE' if name in self._copied else 'VIEW'} {_quoted(name)}")
            self.provided.discard(name)
            self._copied.discard(name)

    def rows_of(self, model: "Model", cursor: duckdb.DuckDBPyConnection) -> Rows:
        """With its inputs, macros and settings in place on the cursor, and every column cast to its type."""
        has_input = all(any(self.has_rows(table, cursor) for table in tables) for tables in model.needs)
        # A user's select list may repeat a name, or be only the first of a union.
        is_typed = not model.is_users and bool(model.columns) and all(column.type for column in model.columns)
        found, query = [(column.name, str(column.type)) for column in model.columns], model.query
        if has_input or not is_typed:
            query = self._prepared(model, cursor)
            found = found if is_typed else _described(model, cursor, query)
        # Without the casts, a sum of integers would be written as a double.
        values = {name: f"{identifier(name)}::{kind}" for name, kind in found}
        columns = dict(found)
        if model.is_stored:
            columns = {"run": "VARCHAR"} | columns | {"run": "VARCHAR"}
            values["run"] = literal(self.run)
        selected = ", ".join(f"{values[name]} AS {identifier(name)}" for name in columns)
        names = ", ".join(identifier(name) for name, _ in found)
        return Rows(columns, f"SELECT {selected} FROM ({query}\n) AS model({names})" if has_input else None)

    def _unite(self, name: str, column: str, tables: Mapping[str, str], cursor: duckdb.DuckDBPyConnection) -> None:
        """The rows of all these tables, with the key of each in a further column."""
        for table in tables.values():
            self.provide(table, cursor)
        parts = (f"SELECT *, {literal(key)} AS {column} FROM {_quoted(table)}" for key, table in tables.items())
        self._create(cursor, name, " UNION ALL BY NAME ".join(parts), is_copied=False)

    def _prepared(self, model: "Model", cursor: duckdb.DuckDBPyConnection) -> str:
        for name in model.reads:
            self.provide(name, cursor)
        with self._teaching:
            teach(self.connection, (one for one in model.macros if one not in self._macros), renders=model.renders)
            self._macros.update(model.macros)
        teach(cursor, settings={name: self.settings[name] for name in model.settings})
        if model.is_users:
            check_reads_only(cursor, model.query)
        if not model.function:
            return model.query
        # One at a time, since their arrays are outside DuckDB's limit.
        with self._computing:
            if model.given and model.given not in self.given:
                self.given[model.given] = resolve_name(model.given)(cursor)
            arguments = [self.given[model.given]] if model.given else []
            cursor.register("_result", resolve_name(model.function)(cursor, *arguments))
        return f"SELECT {', '.join(identifier(column.name) for column in model.columns)} FROM _result"

    def _compute(self, model: "Model", cursor: duckdb.DuckDBPyConnection) -> None:
        rows = self.rows_of(model, cursor)
        # One over all runs stays a view, so that a query's filters reach its files.
        self._create(cursor, model.name, rows.query or no_rows(rows.columns), is_copied=model.scope != "lake")
        for audit, count in failed_audits(model, cursor, f"FROM {identifier(model.name)}").items():
            failure = render("audit_failed", {"count": count, "table": model.name, "audit": audit})
            warnings.warn(failure, AuditWarning, stacklevel=2)

    def _create(
        self, cursor: duckdb.DuckDBPyConnection, name: str, query: str, *, is_copied: bool
    ) -> duckdb.DuckDBPyConnection:
        cursor.execute(f"CREATE OR REPLACE {'TABLE' if is_copied else 'VIEW'} {_quoted(name)} AS {query}\n")
        if is_copied:
            self._copied.add(name)
        return cursor


def failed_audits(model: "Model", cursor: duckdb.DuckDBPyConnection, rows: str) -> dict[str, int]:
    """The number of offending rows, for each audit that has any. `rows` is a query for the model's."""
    checks = {name: f"count(*) FILTER (WHERE NOT ({condition}\n))" for name, condition in model.audits.items()}
    if model.grain:
        checks["grain"] = f"count(*) - count(DISTINCT row({', '.join(map(identifier, model.grain))}))"
    if not checks:
        return {}
    query = f"SELECT {', '.join(checks.values())} FROM ({rows})"
    if model.is_users:
        check_reads_only(cursor, query)
    [counts] = cursor.execute(query).fetchall()
    return {name: count for name, count in zip(checks, counts, strict=True) if count}


def _described(model: "Model", cursor: duckdb.DuckDBPyConnection, query: str) -> list[tuple[str, str]]:
    """The columns of a model that leaves some types, or their names, to DuckDB."""
    found = cursor.execute(f"DESCRIBE SELECT * FROM ({query}\n)").fetchall()
    declared = {column.name: column.type for column in model.columns if not model.is_users}
    return [(name.lower(), declared.get(name.lower()) or _STORABLE.get(kind, kind)) for name, kind, *_ in found]


def _quoted(name: str) -> str:
    return ".".join(map(identifier, name.split(".")))
