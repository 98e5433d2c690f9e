"""Reinforcement learning: an experiment is the runs of its roles."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tracelake.lake.experiments import roles_by_experiment, roles_of
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.lake.query import Session
from tracelake.messages import checked_language

if TYPE_CHECKING:
    import polars as pl

    from tracelake.reports.experiment import ExperimentStory


@dataclass(frozen=True, repr=False)
class Experiment:
    """The newest versions of the runs of its roles."""

    lake: Lake
    name: str
    runs: tuple[str, ...]

    def __repr__(self) -> str:
        return f"tracelake.open({self.lake.store.root!r}).experiment({self.name!r})"

    def _repr_html_(self) -> str:
        from tracelake.api.display import as_html

        with self.story() as story:
            return as_html(story.title(), story.sections())

    def phases(self) -> "pl.DataFrame":
        """Its rows of `experiment_phases`, in the order in which they ran."""
        with self._session() as session:
            query = "FROM experiment_phases WHERE experiment = $name ORDER BY position"
            return session.frame(query, {"name": self.name})

    def explain(self, *, language: str = "en") -> str:
        """Which phase takes the time, and who holds it back: a sentence a line."""
        with self.story(language) as story:
            return "\n".join([*story.lead(), *story.problems()])

    def report(self, path: str | os.PathLike[str] | None = None, *, language: str = "en") -> Path:
        """Write the page that opens offline, by default as NAME.html."""
        from tracelake.exports.files import check_output, page_path, write_text
        from tracelake.reports.html.experiment_page import experiment_page

        with self.story(language) as story:
            check_output(file := page_path(path, self.name), self.lake, *story.session.versions)
            return write_text(experiment_page(story), file)

    @contextmanager
    def story(self, language: str = "en") -> Iterator["ExperimentStory"]:
        from tracelake.reports.experiment import ExperimentStory

        with self._session() as session:
            yield ExperimentStory(session, self.name, checked_language(language))

    def _session(self) -> Session:
        return Session(self.lake, dict.fromkeys(self.runs))


def experiments_of(lake: Lake, versions: Iterable[Version]) -> list[Experiment]:
    return [Experiment(lake, name, tuple(runs)) for name, runs in roles_by_experiment(lake, versions).items()]


def find_experiment(lake: Lake, name: str) -> Experiment | None:
    return Experiment(lake, name, tuple(runs)) if (runs := roles_of(lake, name)) else None
