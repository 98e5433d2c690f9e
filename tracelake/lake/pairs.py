"""Queries over chosen parts of runs, and the pair models that compare two of them."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import duckdb

from tracelake.catalog.graph import load_catalog
from tracelake.catalog.models import Model
from tracelake.duck import connect, identifier, no_rows, teach
from tracelake.errors import ModelError, QueryError, UsageError
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.lake.relations import select_from
from tracelake.messages import ranges

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Side:
    """A version of a run, narrowed to some ranks and one step if those are given.

    A table is narrowed by its columns `rank` and `step`. One without them, such as `operator_ranking`, stays whole:
    a pair model should add up tables that have both.
    """

    version: Version
    ranks: Collection[int] | None = None
    step: int | None = None


class SidesSession:
    """Each side is a schema of its name, `main` being the default. A table is bound or built when a query names it.

    The queries are the program's own: unlike `Session`, it does not check that they only read.
    """

    def __init__(
        self,
        lake: Lake,
        sides: Mapping[str, Side],
        settings: Mapping[str, Any] | None = None,
        queries: Mapping[str, str] | None = None,
    ) -> None:
        """The last side gives the user's models and settings. `queries` are more tables to build on demand, by name."""
        self.lake, self.sides, self.queries = lake, sides, queries or {}
        stored = list(sides.values())[-1].version.settings
        self.catalog = load_catalog(stored.models)
        self.connection = connect()
        self._made: set[str] = set()
        lake.store.attach(self.connection)
        defaults = {name: setting.default for name, setting in self.catalog.settings.items()}
        teach(self.connection, settings={**defaults, **stored.values, **(settings or {})})
        for name, side in sides.items():
            self.connection.execute(f"CREATE SCHEMA IF NOT EXISTS {identifier(name)}")
            self._check(side)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def frame(self, query: str, parameters: Mapping[str, Any] | None = None) -> "pl.DataFrame":
        try:
            self._provide(query)
            rows: pl.DataFrame = self.connection.sql(query, params=parameters or None).pl()
            return rows
        except duckdb.Error as error:
            raise QueryError(str(error)) from error

    def records(self, query: str, parameters: Mapping[str, Any] | None = None) -> list[dict[str, Any]]:
        return self.frame(query, parameters).to_dicts()

    def _provide(self, query: str) -> None:
        for schema, name in re.findall(r"(?i)(?:\bFROM\s+|\bJOIN\s+|\b(?=base\.|new\.))(?:(\w+)\.)?(\w+)", query):
            self._add(schema.lower() or "main", name)

    def _add(self, schema: str, name: str) -> None:
        if f"{schema}.{name}" in self._made:
            return
        self._made.add(f"{schema}.{name}")
        model = self.catalog.models.get(name)
        if schema == "main" and name in self.queries:
            self._provide(self.queries[name])
            self.connection.execute(f"CREATE TABLE {identifier(name)} AS {self.queries[name]}\n")
        elif schema == "main" and model and model.scope == "pair":
            self._build(model)
        elif schema in self.sides and (name in self.catalog.schemas or name in self.catalog.stored()):
            rows = self._rows(self.sides[schema], name)
            self.connection.execute(f"CREATE VIEW {identifier(schema)}.{identifier(name)} AS {rows}")

    def _build(self, model: Model) -> None:
        for table in model.reads:
            schema, _, name = table.rpartition(".")
            self._add(schema or "main", name)
        teach(self.connection, model.macros, renders="render(" in model.query)
        casts = [f"{identifier(c.name)}::{c.type} AS {identifier(c.name)}" for c in model.columns if c.type]
        columns = f"* REPLACE ({', '.join(casts)})" if casts else "*"
        self.connection.execute(f"CREATE TABLE {identifier(model.name)} AS SELECT {columns} FROM ({model.query}\n)")

    def _rows(self, side: Side, name: str) -> str:
        run, table = side.version.run, side.version.tables.get(name)
        columns = {column.name: column.type or "VARCHAR" for column in self.catalog.columns(name)}
        if table is None and name not in self.catalog.schemas:
            raise ModelError(f"{run} was built before there was a table {name}. Run `tracelake rebuild {run}`")
        if table and table.error:
            raise ModelError(f"{name} could not be built for {run}: {table.error}")
        conditions = ["true"]
        if side.ranks is not None and "rank" in columns:
            conditions.append(f"(rank IS NULL OR rank IN {[int(rank) for rank in side.ranks]})")
        if side.step is not None and "step" in columns:
            conditions.append(f"step = {int(side.step)}")
        rows = select_from(self.lake.store, [table], columns) if table else no_rows(columns)
        return f"FROM ({rows}) WHERE {' AND '.join(conditions)}"

    def _check(self, side: Side) -> None:
        """A rank or step that the run lacks would give empty tables, which look like an answer."""
        stepped = side.version.filled("probe_calls", "memory_events") or "step_times"
        for column, table, asked in (
            ("rank", "ranks", side.ranks),
            ("step", stepped, None if side.step is None else [side.step]),
        ):
            if asked is None:
                continue
            query = f"SELECT DISTINCT {column} FROM ({self._rows(Side(side.version), table)}) WHERE {column} NOT NULL"
            held = {number for (number,) in self.connection.execute(query).fetchall()}
            if absent := set(asked) - held:
                raise UsageError(
                    f"{side.version.run} has no {column} {ranges(absent)}; it has {ranges(held) or 'none'}"
                )


class PairSession(SidesSession):
    """Two runs as `base.*` and `new.*`, and every model of `Scope: pair` over them.

    >>> with PairSession(lake, Side(lake.version("a")), Side(lake.version("b"), ranks=[0])) as pair:  # doctest: +SKIP
    ...     pair.frame("FROM step_changes")
    """

    def __init__(self, lake: Lake, base: Side, new: Side, settings: Mapping[str, Any] | None = None) -> None:
        super().__init__(lake, {"base": base, "new": new}, settings)
