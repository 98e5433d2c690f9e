"""Queries over a lake. They read whole versions, and can change nothing."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

import duckdb

from tracelake.duck import connect, identifier, no_rows, teach, within_memory
from tracelake.errors import MissingRowsWarning, QueryError, suggest
from tracelake.guard import check_reads_only, tokens
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.lake.pruning import runs_asked_for
from tracelake.lake.relations import select_from
from tracelake.storage import storable

if TYPE_CHECKING:
    import polars as pl

    from tracelake.catalog.graph import Catalog

_ROWS_AT_ONCE = 2048
_Result = TypeVar("_Result")


class Session:
    """Any number of queries on the versions that were newest when it began, or on those in `at`."""

    def __init__(
        self, lake: Lake, at: Mapping[str, int | None] | None = None, *, only_query: str | None = None
    ) -> None:
        """Given the only query that will be asked, runs that it cannot touch are not even looked at."""
        self.lake = lake
        self.connection = connect()
        self.versions = _versions(lake, at, self.connection, only_query)
        lake.store.attach(self.connection)
        self._stored = {name for version in self.versions for name in version.tables}
        self._views: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # After Ctrl-C the query's threads still run, and closing would wait for them.
        self.connection.interrupt()
        self.connection.close()

    @cached_property
    def catalog(self) -> "Catalog":
        """Loaded only when needed, since it costs more than most queries."""
        from tracelake.catalog.graph import load_catalog

        return load_catalog(self.versions[-1].settings.models if self.versions else None)

    def frame(self, query: str, parameters: Mapping[str, Any] | None = None) -> "pl.DataFrame":
        with self._explained(query):
            rows = self._bound(query, parameters, lambda: self.connection.sql(query, params=parameters or None).pl())
            return cast("pl.DataFrame", rows)

    def rows(
        self, query: str, parameters: Mapping[str, Any] | None = None
    ) -> tuple[list[str], Iterator[Sequence[Any]]]:
        """The names of the columns, and the rows as they come."""
        with self._explained(query):
            result = self._bound(query, parameters, lambda: self.connection.execute(query, parameters))
            first = result.fetchmany(_ROWS_AT_ONCE)

        def stream() -> Iterator[Sequence[Any]]:
            yield from first
            with self._explained(query):
                while more := result.fetchmany(_ROWS_AT_ONCE):
                    yield from more

        return [name for name, *_ in result.description], stream()

    def records(self, query: str, parameters: Mapping[str, Any] | None = None) -> list[dict[str, Any]]:
        columns, rows = self.rows(query, parameters)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def _bound(self, query: str, parameters: Mapping[str, Any] | None, execute: Callable[[], _Result]) -> _Result:
        """Only the tables that a query names become views, so the others cost nothing."""
        words = set(re.findall(r"\w+", " ".join(token for _, token in tokens(query))))
        for name in self._stored if words & {"show", "information_schema", "duckdb_views"} else words & self._stored:
            self._add_table(name)
        try:
            check_reads_only(self.connection, query, parameters)
        except duckdb.CatalogException:
            if not self._add_from_catalog(words):
                raise
            check_reads_only(self.connection, query, parameters)
        return within_memory(self.connection, execute)

    def _add_table(self, name: str) -> None:
        if name in self._views:
            return
        held = [(version.run, version.tables[name]) for version in self.versions if name in version.tables]
        for run, table in held:
            if table.error:
                warnings.warn(f"{name} has no rows for {run}: {table.error}", MissingRowsWarning, stacklevel=5)
        self._add_view(name, select_from(self.lake.store, [table for _, table in held]))

    def _add_from_catalog(self, words: set[str]) -> bool:
        """Tables across runs, and those that no run has yet. False if the query names none."""
        catalog = self.catalog
        named = {name for name in words - self._views if name in catalog.schemas or name in catalog.models}
        for name in [*catalog.schemas, *catalog.models]:
            model = catalog.models.get(name)
            is_across = model is not None and model.scope == "lake" and name in catalog.upstream(named)
            if model and is_across:
                for table in catalog.inputs(model):
                    self._add_declared(table)
                values = {setting: catalog.settings[setting].default for setting in model.settings}
                teach(self.connection, model.macros, values, renders="render" in model.query)
                self._add_view(name, model.query)
            elif name in named and not (model and model.scope == "pair"):
                self._add_declared(name)
        if "render" in words:
            teach(self.connection, renders=True)
        return bool(named) or "render" in words

    def _add_declared(self, name: str) -> None:
        if name in self._stored:
            self._add_table(name)
        else:
            self._add_view(name, no_rows({c.name: c.type or "VARCHAR" for c in self.catalog.columns(name)}))

    def _add_view(self, name: str, query: str) -> None:
        if name not in self._views:
            self.connection.execute(f"CREATE VIEW {identifier(name)} AS {query}\n")
            self._views.add(name)

    @contextmanager
    def _explained(self, query: str) -> Iterator[None]:
        try:
            yield
        except duckdb.Error as error:
            raise QueryError(self._explanation(error, query)) from error

    def _explanation(self, error: duckdb.Error, query: str) -> str:
        text = str(error)
        if found := re.search(r'Table with name "?(.+?)"? does not exist', text):
            names = {*self._stored, *self.catalog.models}
            return f"there is no table {found[1]}.{suggest(found[1], names) or ' `tracelake tables` lists them.'}"
        if found := re.search(r'(?:Referenced column|does not have a column named) "(.+?)"', text):
            read = self._views & set(re.findall(r"\w+", query.lower()))
            columns = {
                c
                for version in self.versions
                for name in read & version.tables.keys()
                for c in version.tables[name].columns
            }
            if found[1].lower() not in columns and (near := suggest(found[1], columns)):
                return f"there is no column {found[1]}.{near}"
        if isinstance(error, duckdb.IOException | duckdb.InvalidInputException) and self.lake.store.root in text:
            return f"{text.splitlines()[0]}\nA file of the lake is missing or damaged: see `tracelake verify`."
        return text


def _versions(
    lake: Lake, at: Mapping[str, int | None] | None, connection: duckdb.DuckDBPyConnection, query: str | None
) -> list[Version]:
    if query and query != storable(query):
        raise QueryError("the query is not valid UTF-8")
    if at:
        return [lake.version(run, number) for run, number in at.items()]
    if query and (narrowed := runs_asked_for(connection, query)):
        runs, tables = narrowed
        versions = [version for run in sorted(runs) if (version := lake.latest(run))]
        # A table across runs is in no version, and needs them all.
        if versions and all(tables <= version.tables.keys() for version in versions):
            return versions
    return lake.newest_versions()
