"""Asking a lake and its runs. What is slow to load is imported by the method that needs it."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args
from urllib.parse import quote

from tracelake.api.arguments import chosen_ranks, whole_numbers
from tracelake.api.experiments import Experiment, experiments_of, find_experiment
from tracelake.api.tables import list_columns, list_tables
from tracelake.duck import identifier
from tracelake.errors import UsageError, suggest
from tracelake.lake.labels import checked_labels, labels_of, set_labels
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.lake.pins import set_pin
from tracelake.lake.query import Parameters, Session
from tracelake.lake.user_models import lake_catalog
from tracelake.machine import memory_limited
from tracelake.messages import checked_language, counted

if TYPE_CHECKING:
    import polars as pl

    from tracelake.api.fleet import Fleet
    from tracelake.diagnosis.prediction import Prediction
    from tracelake.reports.summary import Summary

Location = str | os.PathLike[str]
Tool = Literal["perfetto", "xlsx", "msprof-analyze"]
_RUNS_SHOWN = 20


def open(lake: Location | None = None) -> "OpenLake":
    """Open a lake: the one given, else `$TRACELAKE_LAKE`, else `./lake`.

    >>> tracelake.open("lake").runs()
    ['slow-rank']
    """
    return OpenLake(Lake(lake_location(lake)))


@dataclass(frozen=True, repr=False)
class OpenLake:
    """A lake. Each call sees what has been published by then."""

    lake: Lake

    def __repr__(self) -> str:
        return f"tracelake.open({self.lake.store.root!r})"

    def _repr_html_(self) -> str:
        from tracelake.api.display import as_html
        from tracelake.reports.section import Section

        runs = self.sql(
            "SELECT run, version::VARCHAR AS version, verdict, labels FROM runs ORDER BY published_at DESC, run"
        )
        rows = [runs.columns, *runs.head(_RUNS_SHOWN).fill_null("").rows()]
        newest = Section(f"{counted(runs.height, 'run')}, newest first", rows=rows, figures=[False, True, False, False])
        return as_html(self.lake.store.root, [newest])

    def runs(self) -> list[str]:
        """Their names. The table `runs` tells more."""
        return self.lake.runs()

    def run(self, name: str) -> "Run":
        """`job` is its newest version, and `job@2` that one.

        >>> lake.run("slow-rank@1").verdict
        'slow_rank'
        """
        return Run(self.lake, self.lake.version(*run_and_version(name)))

    def experiments(self) -> list[str]:
        """The names of its experiments of reinforcement learning."""
        return [experiment.name for experiment in experiments_of(self.lake, self.lake.newest_versions())]

    def experiment(self, name: str) -> Experiment:
        """An experiment of reinforcement learning: the runs of its roles, together."""
        if not (experiment := find_experiment(self.lake, name)):
            raise UsageError(f"the lake has no experiment {name}.{suggest(name, self.experiments())}")
        return experiment

    def find(self, name: str) -> "Run | Experiment":
        """The run of that name, else the experiment."""
        return (None if name in self.lake.names() else find_experiment(self.lake, name)) or self.run(name)

    def tables(self) -> "pl.DataFrame":
        """The public tables, with their rows over all runs."""
        import polars as pl

        return pl.DataFrame(list_tables(lake_catalog(self.lake), self.lake.newest_versions()))

    def describe(self, table: str) -> "pl.DataFrame":
        """A table's columns, with their types and meanings.

        >>> lake.describe("slow_ranks").filter(column="lost_ns")["type"].item()
        'BIGINT'
        """
        import polars as pl

        columns = list_columns(lake_catalog(self.lake), self.lake.newest_versions(), table.lower())
        return pl.DataFrame(columns, dict.fromkeys(["column", "type", "description"], pl.String))

    def table(self, name: str) -> "pl.DataFrame":
        """Its rows for all runs."""
        return self.sql(f"FROM {identifier(name)}")

    def sql(
        self,
        query: str,
        *,
        parameters: Parameters = None,
        at: Mapping[str, int | None] | None = None,
        base: str | None = None,
        new: str | None = None,
        memory: str | int | None = None,
    ) -> "pl.DataFrame":
        """One query on the newest version of every run, or on the runs in `at`. `base` and `new` add the pair tables.

        >>> lake.sql("SELECT sum(step_ns) FROM step_times WHERE rank = $rank", parameters={"rank": 1}).dtypes
        [Int64]
        """
        with memory_limited(memory), self.session(query, at, base, new) as session:
            return session.frame(query, parameters)

    def report(self, path: Location | None = None, *, language: str = "en") -> Path:
        """Write the index of all runs, by default as index.html."""
        from tracelake.exports.files import check_output, page_path, write_text
        from tracelake.reports.html.index_page import index_page

        check_output(file := page_path(path, "index"), self.lake, *self.lake.newest_versions())
        links = _links(self.lake, file.absolute().parent)
        return write_text(index_page(self.lake, checked_language(language), links), file)

    def fleet(self) -> "Fleet":
        """What all its runs together show: suspect machines and regressions."""
        from tracelake.api.fleet import Fleet

        return Fleet(self.lake)

    def history(self, run: str) -> "pl.DataFrame":
        """Each version of a run: what made it, and what changed. `settings` and `models` are JSON.

        >>> lake.history("slow-rank").select("version", "change").rows()
        [(1, 'first')]
        """
        import polars as pl

        from tracelake.upkeep.history import history

        rows = [row | {key: json.dumps(row[key]) for key in ("settings", "models")} for row in history(self.lake, run)]
        return pl.DataFrame(rows, infer_schema_length=None)

    def restore(self, version: str, *, with_models: bool = False) -> "Run":
        """Publish `job@2` as the run's newest version. `with_models` brings its models back too, for every run."""
        from tracelake.build.runs import Builder

        run, number = run_and_version(version)
        if number is None:
            raise UsageError(f"name the version to restore, such as {run}@2. `tracelake history {run}` lists them")
        return Run(self.lake, Builder(self.lake).restore(run, number, with_models=with_models).version)

    def pin(self, version: str, *, remove: bool = False) -> int:
        """Keep `job@2`, or the newest version of `job`, from `gc`. Gives its number."""
        run, number = run_and_version(version)
        number = self.lake.version(run, number).number
        with self.lake.writing(run):
            # `gc` may have taken it while we waited.
            set_pin(self.lake, run, self.lake.version(run, number).number, is_pinned=not remove)
        return number

    def label(self, run: str, labels: Mapping[str, object] | None = None) -> dict[str, str]:
        """Label a run, and give all its labels. An empty value removes one.

        >>> lake.label("slow-rank", {"commit": "4f2a"})
        {'commit': '4f2a'}
        """
        from tracelake.lake.overview import refresh_overview

        if not self.lake.has_run(run):
            raise self.lake.no_such_run(run)
        if given := checked_labels(labels or {}):
            with self.lake.writing(run):
                set_labels(self.lake, run, given)
            refresh_overview(self.lake)
        return labels_of(self.lake, run)

    def session(self, query: str, at: Mapping[str, int | None] | None, base: str | None, new: str | None) -> Session:
        if not base and not new:
            return Session(self.lake, at, only_query=query)
        if not (base and new) or at:
            raise UsageError("give both the base and the new run, each as RUN[@VERSION], and no other versions")
        from tracelake.build.preview import up_to_date
        from tracelake.lake.pairs import PairSession, Side

        lake, (first, second) = up_to_date(self.lake, self.run(base).manifest, self.run(new).manifest)
        return PairSession(lake, Side(first), Side(second))


@dataclass(frozen=True, repr=False)
class Run:
    """One version of a run. Its answers stay the same, whatever is published later."""

    lake: Lake
    manifest: Version

    def __repr__(self) -> str:
        return f"tracelake.open({self.lake.store.root!r}).run('{self.name}@{self.version}')"

    def _repr_html_(self) -> str:
        from tracelake.api.display import as_html
        from tracelake.reports.screen import screen

        with self.summary() as summary:
            # The last section is of commands.
            return as_html(summary.title(), list(screen(summary))[:-1])

    @property
    def name(self) -> str:
        return self.manifest.run

    @property
    def version(self) -> int:
        return self.manifest.number

    @property
    def labels(self) -> dict[str, str]:
        """They belong to the run, and so may change."""
        return labels_of(self.lake, self.name)

    @cached_property
    def current(self) -> "Run":
        """What reports read: this, unless it is from an earlier release and lacks tables. Queries read it as stored."""
        from tracelake.build.preview import up_to_date

        lake, [manifest] = up_to_date(self.lake, self.manifest)
        return Run(lake, manifest)

    @property
    def verdict(self) -> str | None:
        """As in `run_health`; None if that table could not be built."""
        with self._session() as session:
            return next((row["verdict"] for row in session.table("run_health")), None)

    @property
    def is_whole(self) -> bool:
        """Whether nothing shows that input is missing. If something does, the table `input_gaps` says what."""
        with self.summary() as summary:
            return not summary.session.records("FROM input_gaps LIMIT 1")

    def sql(self, query: str, *, parameters: Parameters = None) -> "pl.DataFrame":
        """One query, in which every table holds this run alone.

        >>> run.sql("SELECT rank, cause FROM slow_ranks").rows()
        [(5, 'compute')]
        """
        return OpenLake(self.lake).sql(query, parameters=parameters, at={self.name: self.version})

    def table(self, name: str) -> "pl.DataFrame":
        """This run's rows. Those of a table over all runs, such as `run_trends`, still take the others into account."""
        name = name.lower()
        with self._session() as session:
            if name in self.manifest.tables or session.catalog.scope(name) != "lake":
                return session.frame(f"FROM {identifier(name)}")
        rows = OpenLake(self.lake).table(name)
        if "run" not in rows.columns:
            raise UsageError(f"{name} is a table of the whole lake, and names no run. Ask the lake for it")
        return rows.filter(run=self.name)

    def explain(self, *, rank: int | None = None, step: int | None = None, language: str = "en") -> str:
        """What holds the run, or that rank or step, back: a sentence a line.

        >>> print(run.explain(rank=5))
        Rank 5 ...
        """
        return "\n".join(sentence for _, sentence in self.story(rank=rank, step=step, language=language))

    def story(self, *, rank: int | None = None, step: int | None = None, language: str = "en") -> list[tuple[str, str]]:
        """The sentences of `explain`, each after its topic."""
        from tracelake.reports.explain import Story

        with self.summary(language) as summary:
            return Story(summary, rank, step).sentences()

    def findings(self, *, language: str = "en") -> "pl.DataFrame":
        """What to change, by the time that it wins.

        >>> run.findings()["rule"][0]
        'slow_rank'
        """
        import polars as pl

        from tracelake.reports.advice import translated

        with self.summary(language) as summary:
            rows = summary.session.frame("FROM findings").sort("position")
            return pl.DataFrame([translated(summary, row) for row in rows.to_dicts()], rows.schema)

    def whatif(
        self,
        *,
        kernels: float = 1,
        op_types: Mapping[str, float] | None = None,
        host: float = 1,
        transfers: float = 1,
        ranks: Iterable[int] | None = None,
    ) -> "Prediction":
        """How long the capture would have taken with those times multiplied, on those ranks or all.

        >>> prediction = run.whatif(kernels=0.5, ranks=[5])
        >>> prediction.predicted_ns < prediction.captured_ns
        True
        """
        from tracelake.diagnosis.changes import Change
        from tracelake.diagnosis.graph import TABLES
        from tracelake.diagnosis.prediction import predict

        change = Change(kernels, op_types or {}, host, transfers, chosen_ranks(ranks))
        with self.summary() as summary:
            if not (bases := summary.rows("graph_basis")):
                raise UsageError(f"{self.name} holds no work on a device, so there is nothing to predict")
            for table in TABLES:
                summary.session.provide(table, summary.session.connection)
            return predict(summary.session.connection, change, is_trusted=bases[0]["is_trusted"])

    def report(
        self,
        path: Location | None = None,
        *,
        language: str = "en",
        ranks: Iterable[int] = (),
        steps: Iterable[int] = (),
    ) -> Path:
        """Write the page that opens offline, by default as RUN.html. Its drill-down holds `ranks` and `steps`."""
        from tracelake.exports.files import check_output, page_path, write_text
        from tracelake.reports.html.run_page import run_page

        check_output(file := page_path(path, self.name), self.lake, self.manifest)
        ranks, steps = whole_numbers(ranks, "ranks"), whole_numbers(steps, "steps")
        page = run_page(self.current.lake, self.current.manifest, checked_language(language), ranks=ranks, steps=steps)
        return write_text(page, file)

    def export(
        self, path: Location, *, to: Tool, ranks: Iterable[int] | None = None, step: int | None = None
    ) -> list[Path]:
        """Write the run for another tool, and give the files. `ranks` and `step` narrow a trace for Perfetto.

        >>> [file.name for file in run.export("rank5.json", to="perfetto", ranks=[5])]
        ['rank5.json']
        """
        from tracelake.exports.files import check_output

        narrowing = {"ranks": chosen_ranks(ranks), "step": step}
        chosen = {key: value for key, value in narrowing.items() if value is not None}
        if to not in get_args(Tool):
            raise UsageError(f"a run is exported to one of {', '.join(get_args(Tool))}, not {to!r}")
        if chosen and to != "perfetto":
            raise UsageError("only a trace for Perfetto takes ranks and a step")
        check_output(output := Path(path).expanduser(), self.lake, self.manifest)
        exporter = import_module(f"tracelake.exports.{to.replace('-', '_')}")
        return list(exporter.export(self.current.lake, self.current.manifest, output, **chosen))

    def send(self, folder: Location, *, anonymous: bool = False, name: str | None = None) -> Path:
        """Write a lake of this one run. `anonymous` replaces hosts, addresses, user names and folders."""
        from tracelake.exports.files import check_output
        from tracelake.exports.one_run import export

        check_output(output := Path(folder).expanduser(), self.lake, self.manifest)
        return export(self.current.lake, self.current.manifest, output, anonymous=anonymous, name=name)

    @contextmanager
    def summary(self, language: str = "en", lake_flag: str = "") -> Iterator["Summary"]:
        from tracelake.reports.summary import Summary

        with self.current._session() as session:
            yield Summary(session, self.current.manifest, checked_language(language), lake_flag)

    def _session(self) -> Session:
        return Session(self.lake, {self.name: self.version})


def _links(lake: Lake, folder: Path) -> dict[str, str]:
    """To RUN.html beside the index, else to the report that a local lake keeps."""
    from tracelake.reports.html.kept import kept_reports

    kept = {} if "://" in lake.store.root else kept_reports(lake)
    links = {run: quote(os.path.relpath(lake.store.address(path), folder)) for run, path in kept.items()}
    return links | {run: f"{run}.html" for run in lake.names() if (folder / f"{run}.html").is_file()}


def lake_location(given: Location | None) -> str:
    return os.fspath(given or os.environ.get("TRACELAKE_LAKE") or "lake")


def run_and_version(text: str) -> tuple[str, int | None]:
    found = re.fullmatch(r"([^@]+)(?:@([0-9]{1,9}))?", text)
    if not found:
        raise UsageError(f"{text}: name a run as RUN or RUN@VERSION, such as job@2")
    return found[1], int(found[2]) if found[2] else None
