"""The derived tables of a run: which pieces can be reused, and the building of the rest."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from tracelake.build.ingest import Progress, is_whole
from tracelake.build.workers import Workers
from tracelake.catalog.graph import RUN_PROBLEMS, Catalog
from tracelake.catalog.models import Model
from tracelake.errors import TransientError
from tracelake.fingerprints import fingerprint
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import NEEDS_FAILED, Note, Table, Version
from tracelake.messages import render

if TYPE_CHECKING:
    from tracelake.build.runner import Job

# Rank models run on batches of at most this many ingested rows, unless one rank alone has more.
BATCH_ROWS = 8_000_000
BATCH_RANKS = 256


@dataclass
class Derivation:
    """`tables` starts as the ingested ones. `run()` adds every model, and lists in `built` those it had to build."""

    lake: Lake
    run_name: str
    catalog: Catalog
    tables: dict[str, Table]
    settings: Mapping[str, Any]
    previous: Version | None
    # The size of each of the run's files in the lake.
    sizes: Mapping[str, int]
    workers: Workers
    progress: Progress
    built: set[str] = field(default_factory=set)
    # Models that failed last time, and those made from them. Their keys do not tell that their rows may change.
    _tainted: set[str] = field(default_factory=set, init=False)

    def run(self, notes: Sequence[Note]) -> None:
        models = self.catalog.stored()
        last = self.catalog.downstream([RUN_PROBLEMS])
        self._build_by_rank([model for model in models.values() if model.scope == "rank"])
        self._build_whole([model for name, model in models.items() if model.scope == "run" and name not in last])
        problems = _listing(models[RUN_PROBLEMS], [*notes, *_faults(self.tables)])
        self._build_whole([problems, *(model for name, model in models.items() if name in last - {RUN_PROBLEMS})])

    def _build_by_rank(self, models: list[Model]) -> None:
        batches = [_of_ranks(self.tables, ranks) for ranks in _batches(self.tables)]
        jobs = {index: job for index, tables in enumerate(batches) if (job := self._plan(models, tables))}
        if self.workers.is_worth(len(jobs), is_small=False):
            tasks = list(jobs.items())
            for done, (index, tables) in enumerate(self.workers.map(_run_batch, tasks, is_small=False, on_death=_died)):
                batches[index] |= tables
                self.progress("batches of ranks", done + 1, len(jobs))
        else:
            for index, job in jobs.items():
                batches[index] |= self._run_here(job, "rank models")
        for model in models:
            pieces = tuple(piece for tables in batches for piece in tables[model.name].pieces)
            self.tables[model.name] = Table(batches[0][model.name].columns, pieces)

    def _build_whole(self, models: list[Model]) -> None:
        if job := self._plan(models, self.tables):
            self.tables |= self._run_here(job, "run models")

    def _plan(self, models: list[Model], tables: dict[str, Table]) -> "Job | None":
        """Adds to `tables` each model that can be reused, and gives the job that builds the others."""
        keys: dict[str, str] = {}
        stale, tainted = [], self._tainted - {model.name for model in models}
        for model in models:
            # A table that is yet to be built stands for what it will be if all goes well.
            inputs = {
                name: fingerprint([(keys[name], None)]) if name in keys else tables[name].fingerprint
                for name in self.catalog.inputs(model)
            }
            key = keys[model.name] = fingerprint(
                model.code, inputs, {name: self.settings[name] for name in model.settings}
            )
            held = self.previous.tables.get(model.name) if self.previous else None
            piece = next((piece for piece in held.pieces if piece.key == key), None) if held else None
            # A union goes on without a member that failed, so what was made from it has too few rows.
            if (piece and piece.error) or tainted.intersection(inputs):
                tainted.add(model.name)
            if held and piece and model.name not in tainted and is_whole(piece, self.sizes):
                tables[model.name] = Table(held.columns, (piece,))
            else:
                stale.append(model)
        self._tainted |= tainted
        if not stale:
            return None
        from tracelake.build.runner import Job

        names = {model.name for model in stale}
        self.built |= names
        read = {name: tables[name] for model in stale for name in self.catalog.inputs(model) if name not in names}
        return Job(self.lake, self.run_name, tuple(stale), keys, read, self.catalog.unions, self.settings)

    def _run_here(self, job: "Job", stage: str) -> dict[str, Table]:
        from tracelake.build.runner import run_job

        done = iter(range(1, len(job.models) + 1))
        return run_job(job, lambda: self.progress(stage, next(done), len(job.models)))


def _run_batch(task: tuple[int, "Job"]) -> tuple[int, dict[str, Table]]:
    from tracelake.build.runner import run_job

    return task[0], run_job(task[1])


def _died(task: tuple[int, "Job"]) -> tuple[int, dict[str, Table]]:
    raise TransientError("a worker died twice while building models, perhaps for lack of memory. Try fewer --workers")


def _batches(tables: Mapping[str, Table]) -> list[set[int]]:
    """Ranges of rank numbers, a power of two long, so that a change to one rank leaves other batches alone."""
    rows: dict[int, int] = {}
    for piece in (piece for table in tables.values() for piece in table.pieces):
        if piece.rank is not None:
            rows[piece.rank] = rows.get(piece.rank, 0) + sum(file.rows for file in piece.files)
    length = BATCH_RANKS
    while length > 1 and length * max(rows.values(), default=0) > BATCH_ROWS:
        length //= 2
    batches: dict[int, set[int]] = {}
    for rank in sorted(rows):
        batches.setdefault(rank // length, set()).add(rank)
    return list(batches.values()) or [set()]


def _of_ranks(tables: Mapping[str, Table], ranks: Collection[int]) -> dict[str, Table]:
    return {
        name: Table(table.columns, tuple(piece for piece in table.pieces if piece.rank in ranks), is_ingested=True)
        for name, table in tables.items()
    }


def _faults(tables: Mapping[str, Table]) -> Iterable[Note]:
    if dependent := sorted(name for name, table in tables.items() if (table.error or "").startswith(NEEDS_FAILED)):
        yield Note("error", None, "models_skipped", {"tables": dependent})
    for name, table in sorted(tables.items()):
        if table.error and name not in dependent:
            yield Note("error", None, "model_failed", {"table": name, "cause": table.error})
        for audit, count in table.failed_audits.items():
            yield Note("warning", None, "audit_failed", {"table": name, "audit": audit, "count": count})


def _listing(model: Model, notes: Sequence[Note]) -> Model:
    """The model whose rows are these notes."""

    def text(value: str | None) -> str:
        return "NULL" if value is None else "'" + value.replace("'", "''") + "'"

    rows = [
        (
            note.path,
            note.severity,
            note.key,
            json.dumps(note.arguments, ensure_ascii=False),
            render(note.key, note.arguments),
        )
        for note in notes
    ]
    query = " UNION ALL ".join(f"SELECT {', '.join(map(text, row))}" for row in rows)
    return replace(model, code=fingerprint(rows), query=query or "SELECT NULL, NULL, NULL, NULL, NULL WHERE false")


def is_stale(lake: Lake, version: Version, catalog: Catalog, settings: Mapping[str, Any]) -> bool:
    """Whether a rebuild would build or drop any model, judged from the manifest alone."""
    tables = {name: table for name, table in version.tables.items() if table.is_ingested}
    if tables.keys() != catalog.schemas.keys() or version.tables.keys() - tables.keys() != catalog.stored().keys():
        return True
    sizes = {file.path: file.size for table in version.tables.values() for file in table.files}
    try:
        _Rehearsal(lake, version.run, catalog, tables, settings, version, sizes, Workers(1), lambda *_: None).run(
            version.notes
        )
    except _WouldBuildError:
        return True
    return False


class _WouldBuildError(Exception):
    pass


class _Rehearsal(Derivation):
    def _run_here(self, job: "Job", stage: str) -> dict[str, Table]:
        raise _WouldBuildError
