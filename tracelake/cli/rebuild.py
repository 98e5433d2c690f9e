import click

from tracelake.api.building import BuildOptions
from tracelake.cli.building import build_options, finish
from tracelake.cli.options import format_option, lake_option
from tracelake.errors import LakeError, ModelError, TransientError, is_transient
from tracelake.lake.lake import Lake


@click.command("rebuild")
@click.argument("runs", metavar="[RUN]...", nargs=-1)
@build_options
@lake_option
@format_option
def command(runs: tuple[str, ...], options: BuildOptions, location: str, form: str) -> None:
    """Build the models that are stale, from the lake alone. Without RUN, for every run."""
    lake = Lake(location)
    outcomes, failures, can_retry = [], [], False
    with options.builder(lake) as builder:
        for run in runs or lake.runs():
            try:
                outcomes.append(builder.rebuild(run))
            except (LakeError, ModelError, TransientError) as error:
                failures.append(f"{run}: {error}")
                can_retry |= is_transient(error)
    # What could not be read was reported when it was; only what fails now counts here.
    unbuilt = [
        f"{outcome.version.run}: {name} could not be built: {table.error}"
        for outcome in outcomes
        for name, table in outcome.version.tables.items()
        if table.error
    ]
    finish(outcomes, [*failures, *unbuilt], form, can_retry=can_retry)
