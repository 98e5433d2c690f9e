"""The derived tables of a run: which pieces can be reused, and the building of the rest."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import count
from typing import TYPE_CHECKING, Any

from tracelake.build.cluster import Need
from tracelake.build.convert import Progress
from tracelake.build.workers import Workers
from tracelake.catalog.graph import RUN_PROBLEMS, SEARCH_PROBLEMS, Catalog
from tracelake.catalog.models import WRONG_SQL, Model
from tracelake.errors import TransientError
from tracelake.fingerprints import fingerprint
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import NEEDS_FAILED, Note, Piece, Table, Version, is_whole
from tracelake.messages import render

if TYPE_CHECKING:
    from tracelake.build.runner import Order, Runner

# Rank models run on batches of at most this many ingested rows, unless one rank alone has more.
BATCH_ROWS = 8_000_000
BATCH_RANKS = 256
# An order, and the tables that its results join.
_Task = tuple[dict[str, Table], "Order"]


@dataclass
class Derivation:
    """`tables` starts as the ingested ones. `run()` adds every model, and lists in `built` those it had to build."""

    lake: Lake
    run_name: str
    catalog: Catalog
    tables: dict[str, Table]
    settings: Mapping[str, Any]
    # The tables of the version before, and the size of each of the run's files in the lake.
    held: Mapping[str, Table]
    sizes: Mapping[str, int]
    workers: Workers = field(default_factory=lambda: Workers(1))
    progress: Progress = lambda stage, done, total: None
    built: set[str] = field(default_factory=set)
    # Models that failed last time, and those made from them. Their keys do not tell that their rows may change.
    _tainted: set[str] = field(default_factory=set, init=False)

    def run(self, notes: Sequence[Note]) -> None:
        self._build(notes)
        self._shed_harmful_models(notes)

    def stages(self, notes: Sequence[Note]) -> Iterator[tuple[str, list["_Task"]]]:
        """What has to be built, each stage once the one before it has been."""
        stored, last = self.catalog.stored().values(), self.catalog.downstream([RUN_PROBLEMS])
        constants = [model for model in stored if self.catalog.is_constant(model.name)]
        batches = _batches(self.tables)
        yield from self._stage("constants", constants, [self.tables])
        # The models of a lone batch join those of the run, so that one core has work while the other replays the graph.
        if len(batches) > 1 or self.workers.are_remote:
            yield from self._by_batch([model for model in stored if model.scope == "rank"], batches)
        rest = [model for model in stored if model.name not in self.tables and model.name not in last]
        rest = [_listing(model, notes) if model.name == SEARCH_PROBLEMS else model for model in rest]
        yield from self._stage("models", rest, [self.tables])
        for name, cause in self.catalog.broken.items():
            self.tables[name] = Table({"run": "VARCHAR"}, (Piece(fingerprint(cause), error=cause),))
        listing = _listing(self.catalog.models[RUN_PROBLEMS], [*notes, *_faults(self.tables)])
        readers = [model for model in stored if model.name in last - {RUN_PROBLEMS}]
        yield from self._stage("models", [listing, *readers], [self.tables])

    def _by_batch(self, models: list[Model], batches: list[set[int]]) -> Iterator[tuple[str, list["_Task"]]]:
        tables = [_of_ranks(self.tables, ranks) for ranks in batches]
        yield from self._stage("rank models", models, tables)
        for model in models:
            pieces = tuple(piece for batch in tables for piece in batch[model.name].pieces)
            self.tables[model.name] = Table(tables[0][model.name].columns, pieces)

    def _stage(
        self, stage: str, models: list[Model], batches: list[dict[str, Table]]
    ) -> Iterator[tuple[str, list["_Task"]]]:
        if tasks := [(tables, order) for tables in batches if (order := self._plan(models, tables))]:
            yield stage, tasks

    def _build(self, notes: Sequence[Note]) -> None:
        runner = None
        with ExitStack() as opened:
            for stage, tasks in self.stages(notes):
                from tracelake.build.runner import runner_for

                # Some failures leave DuckDB unable to go on, and the next stage may be the one that reports them.
                if runner is None or any(table.error for table in runner.tables.values()):
                    opened.close()
                    runner = opened.enter_context(runner_for(self.lake, self.run_name))
                self._carry_out(runner, stage, tasks)

    def _carry_out(self, runner: "Runner", stage: str, tasks: list["_Task"]) -> None:
        if stage == "rank models" and self.workers.is_worth(len(tasks), is_small=False):
            orders = [(index, order) for index, (_, order) in enumerate(tasks)]
            needs = [Need.of_lake(self.lake)]
            results = self.workers.map(_run_batch, orders, is_small=False, on_death=_died, needs=lambda _: needs)
            for done, (index, built) in enumerate(results):
                tasks[index][0].update(built)
                self.progress("batches of ranks", done + 1, len(tasks))
            return
        total, counter = sum(len(order.models) for _, order in tasks), count(1)
        for tables, order in tasks:
            tables |= runner.carry_out(order, lambda: self.progress(stage, next(counter), total))

    def _shed_harmful_models(self, notes: Sequence[Note]) -> None:
        """If a built-in model fails on what a user's model feeds it, the user's is the one to go."""
        if not (failed := self._failed()):
            return
        fed = [self.catalog.models.get(name) for name in sorted(self.catalog.upstream(failed))]
        feeders = [model.name for model in fed if model and model.is_users and model.feeds]
        cause = f"{WRONG_SQL}{failed[0]} fails on its rows: {self.tables[failed[0]].error}"
        sizes = {**self.sizes, **{file.path: file.size for table in self.tables.values() for file in table.files}}
        for suspects in [[name] for name in feeders] + [feeders] * (len(feeders) > 1):
            ingested = {name: table for name, table in self.tables.items() if table.is_ingested}
            catalog = self.catalog.without(dict.fromkeys(suspects, cause))
            trial = replace(self, catalog=catalog, tables=ingested, held=dict(self.tables), sizes=sizes)
            trial._build(notes)
            if len(trial._failed()) < len(failed):
                self.tables.clear()
                self.tables.update(trial.tables)
                return

    def _failed(self) -> list[str]:
        """The built-in models that failed of themselves."""
        errors = {name: self.tables[name].error for name, model in self.catalog.stored().items() if not model.is_users}
        return [name for name, error in errors.items() if error and not error.startswith(NEEDS_FAILED)]

    def _plan(self, models: list[Model], tables: dict[str, Table]) -> "Order | None":
        """Adds to `tables` each model that can be reused, and gives the order that builds the others."""
        keys: dict[str, str] = {}
        stale, tainted = [], self._tainted - {model.name for model in models}
        for model in models:
            # A table that is yet to be built stands for what it will be if all goes well.
            inputs = {
                name: fingerprint([(keys[name], None)]) if name in keys else tables[name].fingerprint
                for name in self.catalog.inputs(model)
            }
            settings = {name: self.settings[name] for name in model.settings}
            key = keys[model.name] = fingerprint(model.fingerprint, inputs, settings)
            held = self.held.get(model.name)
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
        from tracelake.build.runner import Order

        names = {model.name for model in stale}
        self.built |= names
        read = {name: tables[name] for model in stale for name in self.catalog.inputs(model) if name not in names}
        return Order(self.lake, self.run_name, self.catalog, tuple(stale), keys, read, self.settings)


def _run_batch(task: tuple[int, "Order"]) -> tuple[int, dict[str, Table]]:
    from tracelake.build.runner import runner_for

    index, order = task
    with runner_for(order.lake, order.run) as runner:
        return index, runner.carry_out(order)


def _died(task: tuple[int, "Order"]) -> tuple[int, dict[str, Table]]:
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
    """The ingested tables cut down to these ranks, and the constants."""
    return {
        name: Table(table.columns, tuple(piece for piece in table.pieces if piece.rank in ranks), is_ingested=True)
        if table.is_ingested
        else table
        for name, table in tables.items()
    }


def _faults(tables: Mapping[str, Table]) -> Iterable[Note]:
    if dependent := sorted(name for name, table in tables.items() if (table.error or "").startswith(NEEDS_FAILED)):
        yield Note("error", None, "models_skipped", {"tables": dependent})
    for name, table in sorted(tables.items()):
        if table.error and name not in dependent:
            yield Note("error", None, "model_failed", {"table": name, "cause": table.error})
        for audit, rows in table.failed_audits.items():
            yield Note("warning", None, "audit_failed", {"table": name, "audit": audit, "count": rows})


def _listing(model: Model, notes: Sequence[Note]) -> Model:
    """The model whose rows are these notes."""
    rows = [
        (one.path, one.severity, one.key, json.dumps(one.arguments, ensure_ascii=False), render(one.key, one.arguments))
        for one in notes
    ]
    # As one text, since thousands of rows would be as many expressions to plan.
    text = json.dumps(rows, ensure_ascii=False).replace("'", "''")
    query = f"SELECT note[1], note[2], note[3], note[4], note[5] FROM unnest('{text}'::JSON::VARCHAR[][]) AS _(note)"
    return replace(model, code=fingerprint(rows), query=query)


def is_stale(lake: Lake, version: Version, catalog: Catalog, settings: Mapping[str, Any]) -> bool:
    """Whether a rebuild would build or drop any model, judged from the manifest alone."""
    tables = {name: table for name, table in version.tables.items() if table.is_ingested}
    sizes = {file.path: file.size for table in version.tables.values() for file in table.files}
    if tables.keys() != catalog.schemas.keys():
        return True
    stages = Derivation(lake, version.run, catalog, tables, settings, version.tables, sizes).stages(version.notes)
    return any(stages) or tables.keys() != version.tables.keys()
