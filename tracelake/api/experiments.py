"""Reinforcement learning: an experiment is the runs of its roles."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tracelake.declarations import named_queries
from tracelake.dumps.roles import role_of
from tracelake.errors import UsageError
from tracelake.lake.experiments import roles_by_experiment, roles_of
from tracelake.lake.founding import MARKER
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.lake.query import Session
from tracelake.storage import open_store

if TYPE_CHECKING:
    import polars as pl

    from tracelake.api.building import BuildOptions
    from tracelake.api.reading import Location
    from tracelake.reports.experiment import ExperimentStory


@dataclass(frozen=True)
class Experiment:
    lake: Lake
    name: str
    runs: tuple[str, ...]

    def phases(self) -> "pl.DataFrame":
        """Its rows of `experiment_phases`."""
        with self._session() as session:
            return session.frame("FROM experiment_phases ORDER BY position")

    def compare(self, new: "Experiment") -> "pl.DataFrame":
        """Each phase's time in a mean step, here and in `new`."""
        from tracelake.reports.summary import QUERIES

        with self._session(*new.runs) as session:
            return session.frame(named_queries(QUERIES)["phase_changes"].text, {"base": self.name, "new": new.name})

    def report(self, path: "Location | None" = None, *, language: str = "en") -> Path:
        """Write the page that opens offline, by default as NAME.html."""
        from tracelake.exports.files import check_output, write_text
        from tracelake.reports.html.experiment_page import experiment_page

        file = Path(path or ".").expanduser()
        file = file / f"{self.name}.html" if file.is_dir() else file
        with self.story(language) as story:
            check_output(file, self.lake, *story.session.versions)
            return write_text(experiment_page(story), file)

    @contextmanager
    def story(self, language: str = "en") -> Iterator["ExperimentStory"]:
        from tracelake.reports.experiment import ExperimentStory

        with self._session() as session:
            yield ExperimentStory(session, self.name, language)

    def _session(self, *others: str) -> Session:
        return Session(self.lake, dict.fromkeys([*self.runs, *others]))


def experiments_of(lake: Lake, versions: Iterable[Version]) -> list[Experiment]:
    return [Experiment(lake, name, tuple(runs)) for name, runs in roles_by_experiment(lake, versions).items()]


def find_experiment(lake: Lake, name: str) -> Experiment | None:
    return Experiment(lake, name, tuple(runs)) if (runs := roles_of(lake, name)) else None


def experiment_at(subject: str, location: str, options: "BuildOptions") -> Experiment | None:
    """The experiment of that name, or the one whose roles lie under that path, which are read first."""
    from tracelake.api.building import build_runs
    from tracelake.build.runs import find_dumps

    if open_store(location).stamp(MARKER):
        lake = Lake(location)
        if (named := find_experiment(lake, subject)) or subject.partition("@")[0] in lake.names():
            return named
    path = os.path.expanduser(subject)  # noqa: PTH111
    if "/" not in path and not Path(path).exists():
        return None
    found = find_dumps(path, location)
    jobs = {found.store.address(dump.job) for dump in found.dumps}
    if len(jobs) < 2 or not any(map(role_of, jobs)):
        return None
    lake, outcomes, _ = build_runs(path, location, options)
    experiments = experiments_of(lake, (outcome.version for outcome in outcomes))
    if len(experiments) > 1:
        raise UsageError(
            f"{subject} holds {len(experiments)} experiments, such as {experiments[0].name}. Give one of them"
        )
    return next(iter(experiments), None)
