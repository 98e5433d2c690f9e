"""Building the runs that a lake has again, and saying beforehand what that would do."""

import dataclasses
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tracelake.api.arguments import Location, lake_location
from tracelake.api.building import BuildOptions
from tracelake.api.reading import Run
from tracelake.build.runs import Outcome
from tracelake.build.settings import Choices
from tracelake.build.staleness import has_old_reader, stale_tables
from tracelake.build.switch import runs_behind
from tracelake.errors import LakeError, MissingRowsWarning, TransientError
from tracelake.lake.lake import Lake


@dataclass
class Rebuilt:
    outcomes: list[Outcome] = field(default_factory=list)
    # By run: why it has no outcome.
    failures: dict[str, Exception] = field(default_factory=dict)

    @property
    def errors(self) -> list[str]:
        """What could not be read was reported when it was; only what fails now counts here."""
        unbuilt = (
            f"{outcome.version.run}: {name} could not be built: {table.error}"
            for outcome in self.outcomes
            for name, table in outcome.version.tables.items()
            if table.error
        )
        refused = dict.fromkeys(error for outcome in self.outcomes for error in outcome.refused)
        return [*(f"{run}: {error}" for run, error in self.failures.items()), *unbuilt, *refused]


def rebuild(
    runs: str | Sequence[str] = (),
    *,
    lake: Location | None = None,
    models: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = 1,
    memory: str | int | None = None,
) -> list[Run]:
    """Build what is stale from the lake alone, for those runs or all. What fails gives a warning, unless all does.

    >>> [run.version for run in tracelake.rebuild("slow-rank", lake="lake")]
    [1]
    """
    opened = Lake(lake_location(lake))
    options = BuildOptions.of(models=models, settings=settings, workers=workers, memory=memory)
    rebuilt = rebuild_runs(opened, [runs] if isinstance(runs, str) else runs, options)
    if rebuilt.failures and not rebuilt.outcomes:
        raise next(iter(rebuilt.failures.values()))
    for error in rebuilt.errors:
        warnings.warn(error, MissingRowsWarning, stacklevel=2)
    return [Run(opened, outcome.version) for outcome in rebuilt.outcomes]


def rebuild_runs(lake: Lake, runs: Sequence[str], options: BuildOptions) -> Rebuilt:
    """Of every run, if none is named. One that cannot be read or written costs no other."""
    rebuilt, runs, built_along = Rebuilt(), runs or lake.runs(), dict[str, frozenset[str]]()
    with options.builder(lake) as builder:
        for run in runs:
            try:
                outcome = builder.rebuild(run, along=runs)
            except (LakeError, TransientError, OSError) as error:
                rebuilt.failures[run] = error
                continue
            built_along |= outcome.built_along
            built = outcome.models_built | built_along.get(run, frozenset())
            rebuilt.outcomes.append(dataclasses.replace(outcome, models_built=built))
        if not runs:
            builder.adopt_models()
    return rebuilt


@dataclass(frozen=True)
class Stale:
    run: str
    why: str
    tables: list[str]


def stale(lake: Lake, runs: Sequence[str], choices: Choices) -> list[Stale]:
    """What `rebuild` would do. Changed models concern every run, whichever are named."""
    models, runs, found = choices.models(lake), runs or lake.runs(), []
    others = [version.run for version in runs_behind(lake, models.wanted)] if models.is_switch else []
    named = set(runs)
    for run in dict.fromkeys([*runs, *others]):
        try:
            version = lake.version(run)
            settings = choices.applied_to(version.settings) if run in named else version.settings
            found += [
                Stale(run, *each) for each in stale_tables(lake, version, models.catalog, settings.values).items()
            ]
        except (LakeError, PermissionError) as error:
            found.append(Stale(run, f"it cannot be read: {error}", []))
            continue
        if has_old_reader(version):
            found.append(Stale(run, "its reader changed, which takes `tracelake run` on its dumps", []))
    return found
