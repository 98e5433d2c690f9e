"""`python -m tracelake.pipelines DUMPS`: what `tracelake run` does, but through the Dagster job and with no daemon."""

import click
import dagster as dg
from tracelake.assets.partitions import runs
from tracelake.assets.resources import LakeResource

from tracelake.allocators import tune_process
from tracelake.api.reading import Run
from tracelake.build.finding import find_dumps, lake_for, name_captures
from tracelake.cli.building import print_summary
from tracelake.cli.options import lake_option
from tracelake.errors import TracelakeError
from tracelake.reports.html.kept import report_path

from .build import build_definitions
from .records import MATERIALIZE

_QUIET = {"loggers": {"console": {"config": {"log_level": "WARNING"}}}}


@click.command()
@click.argument("dumps")
@lake_option
def main(dumps: str, location: str) -> None:
    """Materialize every capture under DUMPS through the Dagster job, and print the answers."""
    tune_process()
    try:
        found = find_dumps(dumps, location)
        lake = lake_for(location, found)
        names = [name for name, _ in name_captures(lake, found)]
    except TracelakeError as error:
        raise click.UsageError(str(error)) from error
    job = build_definitions(LakeResource(lake=location)).resolve_job_def(MATERIALIZE)
    with dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}}) as instance:
        instance.add_dynamic_partitions(runs.name, names)
        for name in names:
            result = job.execute_in_process(_QUIET, instance, partition_key=name, raise_on_error=False)
            if not result.success:
                raise SystemExit(2)
            count = len(result.get_asset_materialization_events())
            click.echo(f"The Dagster job {job.name} materialized {count} assets.\n", err=True)
            print_summary(Run(lake, lake.version(name)), location, "en")
            click.echo(f"\nThe report is {lake.store.address(report_path(name))}\n")
