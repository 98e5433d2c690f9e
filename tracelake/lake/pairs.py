"""Queries over chosen parts of runs, and the pair models that compare two of them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tracelake.duck import identifier, no_rows, teach
from tracelake.errors import ModelError, UsageError
from tracelake.guard import tokens
from tracelake.lake.definitions import warn_if_mixed
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.lake.query import Session, run_kind
from tracelake.lake.relations import select_from
from tracelake.messages import ranges


@dataclass(frozen=True)
class Side:
    """A version of a run, narrowed to some ranks and one step if those are given.

    A table is narrowed by its columns `rank` and `step`. One without them, such as `operator_ranking`, stays whole:
    a pair model should add up tables that have both.
    """

    version: Version
    ranks: Collection[int] | None = None
    step: int | None = None


class SidesSession(Session):
    """Each side is a schema of its name. A table without one is of the side `main`, or else of all runs."""

    def __init__(
        self,
        lake: Lake,
        sides: Mapping[str, Side],
        settings: Mapping[str, Any] | None = None,
        queries: Mapping[str, str] | None = None,
    ) -> None:
        """The last side gives the settings. `queries` are more tables to build on demand, by name."""
        super().__init__(lake)
        self.sides, self.queries = sides, {name.lower(): query for name, query in (queries or {}).items()}
        self.settings = self.catalog.values({**list(sides.values())[-1].version.settings.values, **(settings or {})})
        teach(self.connection, settings=self.settings if queries else None)
        for name, side in sides.items():
            self.connection.execute(f"CREATE SCHEMA IF NOT EXISTS {identifier(name)}")
            self._check(side)

    def stored(self, name: str) -> str | None:
        if name in self.queries:
            self.provide_named([token for _, token in tokens(self.queries[name])])
            return self.queries[name]
        side, _, table = name.rpartition(".")
        if (side or "main") in self.sides and self.catalog.scope(table) in ("rank", "run"):
            warn_if_mixed(table, [one.version for one in self.sides.values() if table in one.version.tables])
            return None if table in self.catalog.unions else self._rows(self.sides[side or "main"], table)
        return None if self.catalog.scope(name) == "pair" else super().stored(name)

    def is_worth_copying(self, name: str) -> bool:
        return name in self.queries

    def provide_named(self, words: Sequence[str], *, is_thorough: bool = False) -> None:
        for earlier, before, word in zip(["", "", *words], ["", *words], words, strict=False):
            if before == "." and earlier in self.sides and self.catalog.scope(word) in ("rank", "run"):
                self.provide(f"{earlier}.{word}".removeprefix("main."), self.connection)
            elif (before in ("from", "join") and word in self.queries) or (
                (before in ("from", "join") or is_thorough) and before != "." and self.catalog.scope(word)
            ):
                self.provide(word, self.connection)
        self.teach_named(words)

    def _rows(self, side: Side, name: str) -> str:
        run, table = side.version.run, side.version.tables.get(name)
        columns = self.catalog.types(name) | (table.columns if table else {})
        rows = select_from(self.lake.store, [table], columns) if table else no_rows(columns)
        if table is None and name not in self.catalog.schemas:
            raise ModelError(f"{run} was built before there was a table {name}. Run `tracelake rebuild {run}`")
        if table and table.error:
            raise ModelError(f"{name} could not be built for {run}: {table.error}")
        conditions = ["true"]
        if side.ranks is not None and "rank" in columns:
            conditions.append(f"(rank IS NULL OR rank IN {[int(rank) for rank in side.ranks]})")
        if side.step is not None and "step" in columns:
            conditions.append(f"step = {int(side.step)}")
        return f"FROM ({rows}) WHERE {' AND '.join(conditions)}"

    def _check(self, side: Side) -> None:
        """A rank or step that the run lacks would give empty tables, which look like an answer."""
        if side.ranks is None and side.step is None:
            return
        stepped = {"accuracy": "probe_calls", "memory": "memory_events"}.get(run_kind(self.lake, side.version))
        for column, table, asked in (
            ("rank", "ranks", side.ranks),
            ("step", stepped or "step_times", None if side.step is None else [side.step]),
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
    """Two runs as `base.*` and `new.*`, and every model of `Scope: pair` over them."""

    def __init__(self, lake: Lake, base: Side, new: Side, settings: Mapping[str, Any] | None = None) -> None:
        super().__init__(lake, {"base": base, "new": new}, settings)
