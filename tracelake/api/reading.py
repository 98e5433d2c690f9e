"""Asking one run. What is slow to load is imported by the method that needs it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from tracelake.api.arguments import Location, chosen_ranks, whole_numbers
from tracelake.duck import identifier
from tracelake.errors import UsageError
from tracelake.lake.labels import labels_of
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.lake.query import Parameters, Session
from tracelake.messages import checked_language

if TYPE_CHECKING:
    import polars as pl

    from tracelake.diagnosis.prediction import Prediction
    from tracelake.reports.summary import Summary

Tool = Literal["perfetto", "xlsx", "msprof-analyze"]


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

    @property
    def unread_traces(self) -> list[int]:
        """The ranks whose traces a first look left unread. Without them, causes on the host and gains are rougher."""
        with self.summary() as summary:
            return sorted({rank for row in summary.rows("unread_traces") for rank in row["ranks"]})

    def sql(self, query: str, *, parameters: Parameters = None) -> "pl.DataFrame":
        """One query, in which every table holds this run alone.

        >>> run.sql("SELECT rank, cause FROM slow_ranks").rows()
        [(5, 'compute')]
        """
        with Session(self.lake, {self.name: self.version}, only_query=query) as session:
            return session.frame(query, parameters)

    def table(self, name: str) -> "pl.DataFrame":
        """This run's rows. Those of a table over all runs, such as `run_trends`, still take the others into account."""
        name = name.lower()
        with self._session() as session:
            if name in self.manifest.tables or session.catalog.scope(name) != "lake":
                return session.frame(f"FROM {identifier(name)}")
        with Session(self.lake) as session:
            rows = session.frame(f"FROM {identifier(name)}")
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
        """What to change, by the time that it saves.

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
