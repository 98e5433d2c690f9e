"""Running models in DuckDB, for a batch of ranks or for a whole run."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from importlib import import_module
from pathlib import Path
from typing import Any

import duckdb

from tracelake.catalog.models import Model
from tracelake.catalog.schemas import schemas
from tracelake.duck import connect, identifier, literal, speakable, teach, within_memory
from tracelake.errors import LakeError, ModelError, TransientError, is_transient
from tracelake.guard import check_reads_only
from tracelake.lake.lake import Lake, scratch_folder
from tracelake.lake.manifest import NEEDS_FAILED, Piece, Table
from tracelake.lake.relations import select_from

COPIED_CELLS = 1_000_000
# Most models are small, and spend their time being planned on one thread.
_SIDE_BY_SIDE = 4


@dataclass(frozen=True)
class Job:
    lake: Lake
    run: str
    models: tuple[Model, ...]
    # The key of each model's piece.
    keys: Mapping[str, str]
    # The tables that they read and do not build, cut down to this job's ranks.
    inputs: Mapping[str, Table]
    unions: Mapping[str, tuple[str, ...]]
    settings: Mapping[str, Any]


def run_job(job: Job, on_built: Callable[[], None] = lambda: None) -> dict[str, Table]:
    """Each model as a table of one piece. Models that do not depend on each other run side by side."""
    with job.lake.store.scratch(scratch_folder(job.run)) as scratch:
        runner = _Runner(job, scratch)
        with runner.connection:
            within_memory(runner.connection, lambda: runner.build_rest(on_built))
        return {model.name: runner.tables[model.name] for model in job.models}


class _Runner:
    def __init__(self, job: Job, scratch: Path) -> None:
        self.job, self.scratch = job, scratch
        self.tables = dict(job.inputs)
        self.connection = connect(spill=scratch / "spill")
        self.connection.execute("SET GLOBAL parquet_metadata_cache = true")
        # From object storage each file is fetched once, which beats DuckDB's many small reads.
        self._fetch = cache(lambda path: str(job.lake.store.fetch(path, scratch)))
        self._bound: set[str] = set()
        self._locks = {name: threading.Lock() for model in job.models for name in model.reads}
        self._catalog_lock = threading.Lock()

    def build_rest(self, on_built: Callable[[], None]) -> None:
        models = {model.name: model for model in self.job.models if model.name not in self.tables}
        order = TopologicalSorter({name: models.keys() & self.inputs(model) for name, model in models.items()})
        order.prepare()
        [(threads,)] = self.connection.execute("SELECT current_setting('threads')").fetchall()
        running: dict[Future[Table], str] = {}
        with ThreadPoolExecutor(min(threads, _SIDE_BY_SIDE)) as pool:
            while order.is_active():
                running |= {pool.submit(self.build, models[name]): name for name in order.get_ready()}
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    name = running.pop(future)
                    self.tables[name] = future.result()
                    order.done(name)
                    on_built()

    def inputs(self, model: Model) -> list[str]:
        return [table for name in model.reads for table in self.job.unions.get(name, (name,))]

    def build(self, model: Model) -> Table:
        key = self.job.keys[model.name]
        columns = {"run": "VARCHAR"} | {c.name: c.type for c in model.columns if c.type}
        # A union goes on without a member that failed, since `problems` names that member.
        if failed := next((name for name in model.reads if name in self.tables and self.tables[name].error), None):
            return Table(columns, (Piece(key, error=f"{NEEDS_FAILED} {failed}"),))
        # A user's select list may repeat a name, or be only the first of a union.
        is_typed = not model.is_users and bool(model.columns) and all(column.type for column in model.columns)
        has_input = all(any(map(self._has_rows, tables)) for tables in model.needs)
        if is_typed and not has_input:
            return Table(columns, (Piece(key),))
        try:
            with self.connection.cursor() as cursor:
                return self._write(model, cursor, key, is_typed=is_typed, has_input=has_input)
        except Exception as error:
            cause = str(error).strip().partition("\n")[0][:300]
            if isinstance(error, duckdb.OutOfMemoryException) and not model.is_users:
                raise
            # A user's model that needs too much costs only itself, and is tried again with the next build.
            if is_transient(error) and not (model.is_users and isinstance(error, duckdb.OutOfMemoryException)):
                raise TransientError(f"{model.name} could not be built for {self.job.run}: {cause}") from error
            if isinstance(error, OSError) or (isinstance(error, duckdb.IOException) and "write" in cause.lower()):
                raise LakeError(f"cannot write {model.name} under {self.scratch}: {cause}") from error
            if model.is_users and isinstance(
                error, duckdb.BinderException | duckdb.CatalogException | duckdb.ParserException
            ):
                raise ModelError(f"{model.name}.sql: {error}") from error
            return Table(columns, (Piece(key, error=cause or type(error).__name__),))

    def _write(
        self, model: Model, cursor: duckdb.DuckDBPyConnection, key: str, *, is_typed: bool, has_input: bool
    ) -> Table:
        self._prepare(model, cursor)
        if model.is_users:
            check_reads_only(cursor, model.query)
        query = self._call(model, cursor) if model.function else model.query
        found = [(c.name, str(c.type)) for c in model.columns] if is_typed else _described(model, cursor, query)
        columns = {"run": "VARCHAR"} | {name: kind for name, kind in found if name != "run"}
        if not has_input:
            return Table(columns, (Piece(key),))
        # Without the casts, a sum of integers would be written as a double.
        casts = "".join(f", {identifier(name)}::{columns[name]} AS {identifier(name)}" for name in list(columns)[1:])
        names = ", ".join(identifier(name) for name, _ in found)
        file = self.scratch / f"{model.name}.parquet"
        [(rows,)] = cursor.execute(
            f"COPY (SELECT {literal(self.job.run)} AS run{casts} FROM ({query}\n) AS model({names})) "
            f"TO {literal(speakable(file))} "
            "(FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, WRITE_BLOOM_FILTER false)"
        ).fetchall()
        if not rows:
            return Table(columns, (Piece(key),))
        files = (self.job.lake.keep(self.job.run, model.name, file, rows),)
        written = self._select(Table(columns, (Piece(key, files),)))
        return Table(columns, (Piece(key, files, failed_audits=_failed_audits(model, cursor, written, rows)),))

    def _call(self, model: Model, cursor: duckdb.DuckDBPyConnection) -> str:
        module, function = str(model.function).split(":")
        cursor.register("_result", getattr(import_module(module), function)(cursor))
        return f"SELECT {', '.join(identifier(column.name) for column in model.columns)} FROM _result"

    def _prepare(self, model: Model, cursor: duckdb.DuckDBPyConnection) -> None:
        for name in model.reads:
            with self._locks[name]:
                if name not in self._bound:
                    cursor.execute(self._binding(name))
                    self._bound.add(name)
        with self._catalog_lock:
            teach(self.connection, model.macros, renders="render(" in model.query)
        teach(cursor, settings={name: self.job.settings[name] for name in model.settings})

    def _binding(self, name: str) -> str:
        """A view; or a copy in memory, if it is small and several models would each open all its files."""
        table, readers = self.tables.get(name), sum(name in model.reads for model in self.job.models)
        is_copied = table and len(table.files) > 1 and readers > 1 and table.rows * len(table.columns) <= COPIED_CELLS
        return f"CREATE {'TABLE' if is_copied else 'VIEW'} {identifier(name)} AS {self._relation(name)}"

    def _relation(self, name: str) -> str:
        if name not in self.job.unions:
            # A run that an older release converted may lack a column that models now read.
            return self._select(self.tables[name], schemas()[name].types if name in schemas() else None)
        members = {member: self.tables[member] for member in self.job.unions[name]}
        columns = {column: kind for table in members.values() for column, kind in table.columns.items()}
        queries = [self._select(Table(columns | {"model": "VARCHAR"}))] + [
            f"SELECT *, {literal(member)} AS model FROM ({self._select(table)})"
            for member, table in members.items()
            if table.files
        ]
        return " UNION ALL BY NAME ".join(queries)

    def _select(self, table: Table, more_columns: Mapping[str, str] | None = None) -> str:
        return select_from(self.job.lake.store, [table], more_columns, self._fetch)

    def _has_rows(self, name: str) -> bool:
        return any(self.tables[table].files for table in self.job.unions.get(name, (name,)))


def _described(model: Model, cursor: duckdb.DuckDBPyConnection, query: str) -> list[tuple[str, str]]:
    """The columns of a model that leaves some types, or their names, to DuckDB."""
    found = cursor.execute(f"DESCRIBE SELECT * FROM ({query}\n)").fetchall()
    declared = {column.name: column.type for column in model.columns if not model.is_users}
    exact = {"HUGEINT": "BIGINT", '"NULL"': "VARCHAR"}
    return [(name.lower(), declared.get(name.lower()) or exact.get(kind, kind)) for name, kind, *_ in found]


def _failed_audits(model: Model, cursor: duckdb.DuckDBPyConnection, written: str, rows: int) -> dict[str, int]:
    checks = {name: f"count(*) FILTER (WHERE NOT ({condition}))" for name, condition in model.audits.items()}
    if model.grain and rows > 1:
        checks["grain"] = f"count(*) - count(DISTINCT row({', '.join(map(identifier, model.grain))}))"
    if not checks:
        return {}
    [counts] = cursor.execute(f"SELECT {', '.join(checks.values())} FROM ({written})").fetchall()
    return {name: count for name, count in zip(checks, counts, strict=True) if count}
