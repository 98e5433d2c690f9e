"""What a name or a path stands for in a comparison: a run, or an experiment."""

import os
from collections.abc import Sequence
from pathlib import Path

from tracelake.api.building import BuildOptions, build_runs, versions_of
from tracelake.api.experiments import Experiment, experiments_of, find_experiment
from tracelake.api.reading import Run
from tracelake.build.finding import find_dumps
from tracelake.dumps.roles import role_of
from tracelake.errors import UsageError
from tracelake.lake.founding import MARKER
from tracelake.lake.lake import Lake
from tracelake.storage import open_store

Subject = Run | Experiment


def subjects_of(
    given: Sequence[str], location: str, options: BuildOptions, *, are_paths: bool = False, are_runs: bool = False
) -> tuple[Sequence[Subject], list[str]]:
    """Each, with its dumps read if it is a path; and what could not be read. The first decides what kind all are."""
    if given and not (are_paths or are_runs) and (first := _experiment_at(given[0], location, options)):
        experiments = [first]
        for other in given[1:]:
            if not (experiment := _experiment_at(other, location, options)):
                raise unlike_subjects(given[0], other)
            experiments.append(experiment)
        return experiments, []
    lake, versions, errors = versions_of(given, location, options, are_paths=are_paths)
    return [Run(lake, version) for version in versions], errors


def unlike_subjects(experiment: str, run: str) -> UsageError:
    return UsageError(f"{experiment} is an experiment of reinforcement learning, and {run} is not")


def _experiment_at(subject: str, location: str, options: BuildOptions) -> Experiment | None:
    """The experiment of that name, or the one whose roles lie under that path, which are read first."""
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
