"""Which runs are the roles of one experiment of reinforcement learning."""

from collections.abc import Iterable

from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.lake.query import Session

# One phase alone is a run like any other.
_EXPERIMENTS = """
SELECT experiment, list(DISTINCT run ORDER BY run) FROM phase_ranks
GROUP BY experiment HAVING count(DISTINCT (phase, role)) > 1 ORDER BY experiment
"""


def roles_by_experiment(lake: Lake, versions: Iterable[Version]) -> dict[str, list[str]]:
    if not (phased := {version.run: version.number for version in versions if version.filled("phase_ranks")}):
        return {}
    with Session(lake, phased) as session:
        return {name: runs for name, runs in session.rows(_EXPERIMENTS)[1]}  # noqa: C416


def roles_of(lake: Lake, experiment: str) -> list[str]:
    versions = (lake.latest(run) for run in lake.names() if f"{run}-".startswith(f"{experiment}-"))
    return roles_by_experiment(lake, filter(None, versions)).get(experiment, [])
