"""Adding the runs of a lake that someone has sent."""

import os
import warnings

from tracelake.api.arguments import Location, lake_location
from tracelake.api.building import BuildOptions
from tracelake.api.reading import Run
from tracelake.build.finding import check_apart
from tracelake.build.importing import import_run
from tracelake.build.runs import Outcome
from tracelake.errors import InputError, LakeError, MissingRowsWarning, NothingUsableError, UsageError
from tracelake.lake.founding import MARKER
from tracelake.lake.lake import Lake
from tracelake.storage import open_store


def import_lake(
    folder: Location, *, lake: Location | None = None, name: str | None = None, with_models: bool = False
) -> list[Run]:
    """Add the runs of the lake in `folder`. The SQL that came with them is run only `with_models`."""
    opened, outcomes, refusals = import_runs(folder, lake_location(lake), BuildOptions(), name, with_models=with_models)
    for error in [*refusals, *(error for outcome in outcomes for error in outcome.errors)]:
        warnings.warn(error, MissingRowsWarning, stacklevel=2)
    return [Run(opened, outcome.version) for outcome in outcomes]


def import_runs(
    folder: Location, location: str, options: BuildOptions, name: str | None, *, with_models: bool
) -> tuple[Lake, list[Outcome], list[str]]:
    """The lake, each run's outcome, and why the others were not taken."""
    if not open_store(folder).stamp(MARKER):
        raise UsageError(f"{os.fspath(folder)} is no lake. Give the folder that `export --to lake` wrote, unpacked")
    source = Lake(folder)
    check_apart(source.store.root, location)
    if not (runs := source.runs()) or (name and len(runs) > 1):
        raise UsageError(f"{source.store.root} holds {len(runs) or 'no'} runs{', and --name names one' * bool(runs)}")
    lake, outcomes, refusals = Lake(location, create=True, dumps=[source.store.root]), [], []
    with options.builder(lake) as builder:
        for run in runs:
            try:
                outcomes.append(import_run(builder, source, run, name, with_models=with_models))
            except (InputError, LakeError, UsageError, PermissionError) as error:
                refusals.append(f"{run} was not imported: {error}")
    if not outcomes:
        raise NothingUsableError("\n".join(refusals))
    return lake, outcomes, refusals
