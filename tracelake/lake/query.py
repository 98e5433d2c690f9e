"""Queries over a lake. They read whole versions, and can change nothing."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeVar

import duckdb

from tracelake.catalog.execute import Executor
from tracelake.catalog.schemas import schemas
from tracelake.duck import connect, identifier, no_rows, teach, within_memory
from tracelake.errors import MissingRowsWarning, QueryError, suggest
from tracelake.guard import check_reads_only, tokens
from tracelake.lake.definitions import warn_if_mixed
from tracelake.lake.labels import labels_of
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.lake.pruning import runs_asked_for
from tracelake.lake.relations import literal_rows, select_from
from tracelake.lake.switching import current_versions
from tracelake.lake.user_models import SWITCH, lake_catalog
from tracelake.messages import some_of
from tracelake.storage import storable

if TYPE_CHECKING:
    import polars as pl

    from tracelake.catalog.graph import Catalog

Parameters = Mapping[str, Any] | None

_ROWS_AT_ONCE = 2048
# Fewer take little memory, and a page reads them many times.
_FEW_ROWS = 5000
_LISTING_WORDS = {"show", "information_schema", "duckdb_views"}
_Result = TypeVar("_Result")


class Session(Executor):
    """Any number of queries on the versions that were newest when it first looked, or on those in `at`."""

    # Whether each query is first planned, to see that it only reads.
    is_guarded = True

    def __init__(
        self, lake: Lake, at: Mapping[str, int | None] | None = None, *, only_query: str | None = None
    ) -> None:
        """Given the only query that will be asked, runs that it cannot touch are not even looked at."""
        if only_query and only_query != storable(only_query):
            raise QueryError("the query is not valid UTF-8")
        super().__init__(connect())
        self.lake, self._at, self._only_query = lake, at, only_query
        lake.store.attach(self.connection)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    @cached_property
    def versions(self) -> list[Version]:
        if self._at:
            return [self.lake.version(run, number) for run, number in self._at.items()]
        if self._only_query and (narrowed := runs_asked_for(self.connection, self._only_query)):
            runs, tables = narrowed
            versions = [version for run in sorted(runs) if (version := self.lake.latest(run))]
            # A table across runs is in no version, and needs them all.
            is_enough = versions and all(tables <= version.tables.keys() for version in versions)
            if is_enough and not self.lake.store.stamp(SWITCH):
                return versions
        return current_versions(self.lake)

    @cached_property
    def catalog(self) -> "Catalog":  # type: ignore[override]
        """Loaded only when needed, since it costs more than most queries."""
        return lake_catalog(self.lake)

    @cached_property
    def settings(self) -> dict[str, Any]:  # type: ignore[override]
        """For models over all runs: of each setting, the value in the newest run that was given one."""
        return self.catalog.values({k: v for version in self.versions for k, v in version.settings.values.items()})

    @cached_property
    def kind(self) -> str:
        """Of the one run: profile, operator_profile, accuracy, training_statistics or memory."""
        return next((row["kind"] for row in self.table("run_facts")), None) or "profile"

    def table(self, name: str) -> list[dict[str, Any]]:
        return self.records(f"FROM {identifier(name)}")

    def frame(self, query: str, parameters: Parameters = None) -> "pl.DataFrame":
        from tracelake.lake.frames import frame_of

        return self._answer(query, parameters, lambda: frame_of(self.connection.sql(query, params=parameters or None)))

    def rows(self, query: str, parameters: Parameters = None) -> tuple[list[str], Iterator[Sequence[Any]]]:
        """The names of the columns, and the rows as they come."""
        run = self.connection.execute
        first = self._answer(query, parameters, lambda: run(query, parameters).fetchmany(_ROWS_AT_ONCE))

        def stream() -> Iterator[Sequence[Any]]:
            yield from first
            with self._explained(query):
                while more := self._interruptibly(lambda: self.connection.fetchmany(_ROWS_AT_ONCE)):
                    yield from more

        return [name for name, *_ in self.connection.description], stream()

    def records(self, query: str, parameters: Parameters = None) -> list[dict[str, Any]]:
        columns, rows = self.rows(query, parameters)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def labels(self, run: str) -> Mapping[str, str]:
        return labels_of(self.lake, run)

    def stored(self, name: str) -> str | None:
        if name == "run_labels":
            labels = ((one.run, *label) for one in self.versions for label in self.labels(one.run).items())
            return literal_rows(self.catalog.types(name), labels)
        if name == "_versions":
            return literal_rows(self.catalog.types(name), map(_facts, self.versions))
        warn_if_mixed(name, [version for version in self.versions if name in version.tables])
        held = {version.run: version.tables[name] for version in self.versions if name in version.tables}
        if held and len(held) == len(self.versions) and not any(table.error for table in held.values()):
            return select_from(self.lake.store, list(held.values()), self._declared(name))
        model = self.catalog.models.get(name)
        if name in self.catalog.unions or (model and not model.is_stored):
            return None
        for run, table in held.items():
            if table.error:
                warnings.warn(f"{name} has no rows for {run}: {table.error}", MissingRowsWarning, stacklevel=2)
        if model and (behind := [version.run for version in self.versions if version.run not in held]):
            message = f"{name} is not yet built for {some_of(behind)}: `tracelake rebuild`"
            warnings.warn(message, MissingRowsWarning, stacklevel=2)
        return (
            select_from(self.lake.store, list(held.values()), self._declared(name))
            if held
            else no_rows(self.catalog.types(name))
        )

    def _declared(self, name: str) -> dict[str, str] | None:
        """A run of an earlier release lacks the columns that have been added since, which models over it may read."""
        if name in schemas():
            return schemas()[name].types
        is_old = any(version.made is None for version in self.versions)
        model = self.catalog.models.get(name) if is_old else None
        return self.catalog.types(name) if model and not model.is_users else None

    def provide_named(self, words: Sequence[str], *, is_thorough: bool) -> None:
        """Only the tables that a query names are bound. Most name only stored ones, which need no catalog."""
        named = self._held if _LISTING_WORDS.intersection(words) else self._held.intersection(words)
        if is_thorough:
            named = named | {name for name in words if self.catalog.scope(name) not in (None, "pair")}
            self.teach_named(words)
        for name in sorted(named):
            self.provide(name, self.connection)

    def teach_named(self, words: Sequence[str]) -> None:
        macros = self.catalog.macros(words)
        teach(self.connection, macros, self.settings if macros else None, renders="render" in words)

    @cached_property
    def _held(self) -> set[str]:
        return {name for version in self.versions for name in version.tables if name.isidentifier()}

    def _answer(self, query: str, parameters: Parameters, execute: Callable[[], _Result]) -> _Result:
        def attempt(*, is_thorough: bool) -> _Result:
            self.provide_named([token.strip("'") for _, token in tokens(query)], is_thorough=is_thorough)
            if self.is_guarded:
                check_reads_only(self.connection, query, parameters)
            return execute()

        def work() -> _Result:
            try:
                return attempt(is_thorough=False)
            except duckdb.CatalogException:
                return attempt(is_thorough=True)

        with self._explained(query):
            return self._interruptibly(lambda: within_memory(self.connection, work))

    def _interruptibly(self, work: Callable[[], _Result]) -> _Result:
        """On another thread, since one that DuckDB has put to work may not hear Ctrl-C until the query ends."""
        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(work)
            try:
                return future.result()
            finally:
                while not future.done():
                    self.connection.interrupt()
                    wait([future], timeout=0.1)

    @contextmanager
    def _explained(self, query: str) -> Iterator[None]:
        try:
            yield
        except duckdb.Error as error:
            raise QueryError(self._explanation(error, query)) from error

    def _explanation(self, error: duckdb.Error, query: str) -> str:
        text = str(error)
        if found := re.search(r'Table with name "?(.+?)"? does not exist', text):
            name = found[1].lower()
            if self.catalog.scope(name) == "pair" or name.startswith(("base.", "new.")):
                return f"{name} belongs to a comparison of two runs. Name them with --base and --new"
            if name in self.catalog.broken:
                return f"your model {name} does not work: {self.catalog.broken[name]}"
            near = suggest(name, {*self._held, *self.catalog.models})
            return f"there is no table {found[1]}.{near or ' `tracelake tables` lists them.'}"
        if found := re.search(r'(?:Referenced column|does not have a column named) "(.+?)"', text):
            read = self.provided & set(re.findall(r"\w+", query.lower()))
            columns = {
                c for one in self.versions for name in read & one.tables.keys() for c in one.tables[name].columns
            }
            if found[1].lower() not in columns and (near := suggest(found[1], columns)):
                return f"there is no column {found[1]}.{near}"
        if isinstance(error, duckdb.IOException | duckdb.InvalidInputException) and self.lake.store.root in text:
            if gone := next((one for one in self.versions if self.lake.was_removed(one)), None):
                return f"version {gone.number} of {gone.run} was removed by `gc` or `drop` while it was read. Ask again"
            return f"{text.splitlines()[0]}\nA file of the lake is missing or damaged: see `tracelake verify`."
        # The check that it only reads has put words of its own around the query.
        return text.partition("\n\nLINE 1: EXPLAIN (FORMAT")[0]


class PageSession(Session):
    """For the many queries of a page that is written to a file. No outside text reaches them."""

    is_guarded = False

    def is_worth_copying(self, name: str) -> bool:
        return 0 < sum(version.tables[name].rows for version in self.versions if name in version.tables) < _FEW_ROWS


def _facts(version: Version) -> tuple[object, ...]:
    """A row of `_versions`."""
    read = version.made and (version.read_earlier or version.published)
    return version.run, version.number, version.published, read, version.location


def run_kind(lake: Lake, version: Version) -> str:
    with Session(lake, {version.run: version.number}) as session:
        return session.kind
