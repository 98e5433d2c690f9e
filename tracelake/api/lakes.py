"""Asking a whole lake. What is slow to load is imported by the method that needs it."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from tracelake.api.arguments import Location, lake_location, run_and_version
from tracelake.api.experiments import Experiment, experiments_of, find_experiment
from tracelake.api.reading import Run
from tracelake.api.tables import list_columns, list_tables
from tracelake.duck import identifier
from tracelake.errors import UsageError, suggest
from tracelake.lake.labels import checked_labels, labels_of, set_labels
from tracelake.lake.lake import Lake
from tracelake.lake.pins import set_pin
from tracelake.lake.query import Parameters, Session
from tracelake.lake.user_models import lake_catalog
from tracelake.machine import memory_limited
from tracelake.messages import checked_language, counted

if TYPE_CHECKING:
    import polars as pl

    from tracelake.api.fleet import Fleet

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

    def run(self, name: str) -> Run:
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

    def find(self, name: str) -> Run | Experiment:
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

    def restore(self, version: str, *, with_models: bool = False) -> Run:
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


def _links(lake: Lake, folder: Path) -> dict[str, str]:
    """To RUN.html beside the index, else to the report that a local lake keeps."""
    from tracelake.reports.html.kept import kept_reports

    kept = {} if "://" in lake.store.root else kept_reports(lake)
    links = {run: quote(os.path.relpath(lake.store.address(path), folder)) for run, path in kept.items()}
    return links | {run: f"{run}.html" for run in lake.names() if (folder / f"{run}.html").is_file()}
