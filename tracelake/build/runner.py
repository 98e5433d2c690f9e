"""Building stored models, for a batch of ranks or for a whole run, and keeping their files."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import duckdb

from tracelake.catalog.execute import Executor, failed_audits
from tracelake.catalog.graph import Catalog
from tracelake.catalog.models import WRONG_SQL, Model
from tracelake.duck import connect, identifier, literal, plan_for_size, speakable, within_memory
from tracelake.errors import LakeError, QueryError, TransientError, is_transient
from tracelake.lake.lake import Lake, scratch_folder
from tracelake.lake.manifest import NEEDS_FAILED, File, Piece, Table
from tracelake.lake.relations import select_from
from tracelake.machine import allowance

_COPIED_CELLS = 1_000_000
# Most models are small, and spend their time being planned on one thread.
_SIDE_BY_SIDE = 4
# What a large model may hold outside DuckDB's accounts, such as its lists and the rows being written.
_MODEL_BYTES = 512 << 20
# DuckDB shares work out by groups of this many rows. Below it, further threads only spin.
_ROW_GROUP = 122_880
_PARQUET = "FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, WRITE_BLOOM_FILTER false"
# A third quicker to write. Not every other tool reads these encodings, and none is shown a private table.
_PRIVATE_PARQUET = f"{_PARQUET}, PARQUET_VERSION V2, DICTIONARY_SIZE_LIMIT 1024"
_MISTAKES = (duckdb.BinderException, duckdb.CatalogException, duckdb.ParserException, QueryError)


@dataclass(frozen=True)
class Order:
    """Models to build together."""

    lake: Lake
    run: str
    catalog: Catalog
    models: tuple[Model, ...]
    # The key of each model's piece.
    keys: Mapping[str, str]
    # The tables that they read and do not build, cut down to this order's ranks.
    inputs: Mapping[str, Table]
    settings: Mapping[str, Any]


@contextmanager
def runner_for(lake: Lake, run: str) -> Iterator["Runner"]:
    with lake.store.scratch(scratch_folder(run)) as scratch, connect(threads=1, spill=scratch / "spill") as connection:
        yield Runner(connection, lake, run, scratch)


class Runner(Executor):
    """Carries out the orders of one run in turn. Small tables stay in memory from one to the next."""

    order: Order

    def __init__(self, connection: duckdb.DuckDBPyConnection, lake: Lake, run: str, scratch: Path) -> None:
        super().__init__(connection)
        self.lake, self.run, self.scratch = lake, run, scratch
        self.tables: dict[str, Table] = {}
        connection.execute("SET GLOBAL parquet_metadata_cache = true")
        # From object storage each file is fetched once, which beats DuckDB's many small reads.
        self._fetch = cache(lambda path: str(lake.store.fetch(path, scratch)))

    def carry_out(self, order: Order, on_built: Callable[[], None] = lambda: None) -> dict[str, Table]:
        """Each model as a table of one piece. Models that do not depend on each other run side by side."""
        self.order, self.catalog, self.settings = order, order.catalog, order.settings
        anew = {model.name for model in order.models}
        same = {
            name: old for name, old in self.tables.items() if name not in anew and order.inputs.get(name, old) == old
        }
        self.forget(self.provided - same.keys(), self.connection)
        self.given.clear()
        self.tables = same | dict(order.inputs)
        is_small, allowed = _are_small(order.inputs.values()), allowance()
        fitting = allowed.threads if is_small else max(1, allowed.most_bytes // _MODEL_BYTES)
        room = min(allowed.threads, fitting, _SIDE_BY_SIDE)
        self.connection.execute(f"SET threads = {1 if is_small else allowed.threads}")
        plan_for_size(self.connection, is_small=is_small)
        # Once memory has run out, the rest are built one at a time.
        rooms = chain([room], repeat(1))
        within_memory(self.connection, lambda: self._build_rest(next(rooms), on_built))
        return {model.name: self.tables[model.name] for model in order.models}

    def stored(self, name: str) -> str | None:
        return self._select(name, self.tables[name]) if name in self.tables else None

    def has_rows(self, name: str, cursor: duckdb.DuckDBPyConnection) -> bool:
        return any(self.tables[table].files for table in self.catalog.unions.get(name, (name,)))

    def is_worth_copying(self, name: str) -> bool:
        """If it is small, and several models would each open its files."""
        readers = sum(name in model.reads for model in self.order.models)
        return readers > 1 and _fits_memory(self.tables[name])

    def _build_rest(self, room: int, on_built: Callable[[], None]) -> None:
        models = {model.name: model for model in self.order.models if model.name not in self.tables}
        graph = TopologicalSorter({name: models.keys() & self.catalog.inputs(model) for name, model in models.items()})
        graph.prepare()
        chains = self._chain_lengths(models)
        ready: list[str] = []
        running: dict[Future[Table], str] = {}
        with ThreadPoolExecutor(room) as pool:
            while graph.is_active():
                ready = sorted([*ready, *graph.get_ready()], key=chains.__getitem__)
                for name in ready[::-1]:
                    # A second Python model would only take up room while it waits for the first.
                    has_to_wait = models[name].function and any(models[other].function for other in running.values())
                    if len(running) < room and not has_to_wait:
                        ready.remove(name)
                        running[pool.submit(self._build, models[name])] = name
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    name = running.pop(future)
                    self.tables[name] = future.result()
                    graph.done(name)
                    on_built()

    def _chain_lengths(self, models: Mapping[str, Model]) -> Counter[str]:
        """How many models wait for each, one after another. The longest chains go first, or a core idles at the end."""
        lengths: Counter[str] = Counter()
        for name, model in reversed(list(models.items())):
            for table in self.catalog.inputs(model):
                lengths[table] = max(lengths[table], lengths[name] + 1)
        return lengths

    def _build(self, model: Model) -> Table:
        # A union goes on without a member that failed, since `problems` names that member.
        if failed := next((name for name in model.reads if name in self.tables and self.tables[name].error), None):
            return self._unbuilt(model, f"{NEEDS_FAILED} {failed}")
        try:
            with self.connection.cursor() as cursor:
                return self._write(model, cursor)
        except Exception as error:
            self.forget([model.name], self.connection.cursor())
            cause = str(error).strip().replace("\nCandidate", " Candidate").partition("\n")[0][:300]
            if isinstance(error, duckdb.OutOfMemoryException):
                # A user's model that needs too much costs only itself, and is tried again with the next build.
                if not model.is_users:
                    error.add_note(model.name)
                    raise
            elif is_transient(error):
                raise TransientError(f"{model.name} could not be built under {self.scratch}: {cause}") from error
            elif isinstance(error, OSError) or (isinstance(error, duckdb.IOException) and "write" in cause.lower()):
                raise LakeError(f"cannot write {model.name} under {self.scratch}: {cause}") from error
            return self._unbuilt(model, WRONG_SQL * isinstance(error, _MISTAKES) + (cause or type(error).__name__))

    def _unbuilt(self, model: Model, cause: str) -> Table:
        columns = {"run": "VARCHAR"} | {c.name: c.type for c in model.columns if c.type and not model.is_users}
        return Table(columns, (Piece(self.order.keys[model.name], error=cause),))

    def _write(self, model: Model, cursor: duckdb.DuckDBPyConnection) -> Table:
        key, rows = self.order.keys[model.name], self.rows_of(model, cursor)
        if not rows.query:
            return Table(rows.columns, (Piece(key),))
        # Parquet may change the types of a user's model, and its readers must see the same however they get it.
        if model.is_users or not _are_small(self.tables[name] for name in self.catalog.inputs(model)):
            files = self._keep(model, rows.query, cursor)
            written = self._select(model.name, Table(rows.columns, (Piece(key, files),)))
        else:
            written = f"FROM {identifier(model.name)}"
            files = self._keep(model, written, cursor) if self.hold(model.name, rows.query, cursor) else ()
        audits = failed_audits(model, cursor, written) if files else {}
        table = Table(rows.columns, (Piece(key, files, failed_audits=audits),))
        if table.rows and not _fits_memory(table):
            self.forget([model.name], cursor)
        return table

    def _keep(self, model: Model, query: str, cursor: duckdb.DuckDBPyConnection) -> tuple[File, ...]:
        file, options = self.scratch / f"{model.name}.parquet", _PRIVATE_PARQUET if model.is_private else _PARQUET
        [(count,)] = cursor.execute(f"COPY ({query}) TO {literal(speakable(file))} ({options})").fetchall()
        return (self.lake.keep(self.run, model.name, file, count),) if count else ()

    def _select(self, name: str, table: Table) -> str:
        # A run that an older release converted may lack a column that models now read.
        declared = self.catalog.schemas[name].types if name in self.catalog.schemas else None
        return select_from(self.lake.store, [table], declared, self._fetch)


def _are_small(tables: Iterable[Table]) -> bool:
    return sum(table.rows for table in tables) < _ROW_GROUP


def _fits_memory(table: Table) -> bool:
    return 0 < table.rows * len(table.columns) <= _COPIED_CELLS
