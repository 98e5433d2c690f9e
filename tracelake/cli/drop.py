import click

from tracelake.api.building import BuildOptions
from tracelake.cli.options import format_option, lake_option, rank_list
from tracelake.cli.output import print_records
from tracelake.lake.lake import Lake
from tracelake.messages import ranges
from tracelake.upkeep.drop import drop_run


@click.command("drop")
@click.argument("run")
@click.option("--ranks", "listed", metavar="LIST", help="Only these ranks, such as 0,4-7. The rest is a new version.")
@lake_option
@format_option
def command(run: str, listed: str | None, location: str, form: str) -> None:
    """Remove a run, or ranks of it. `backfill` and the sensor do not bring it back; `run` does."""
    lake, ranks = Lake(location), None if listed is None else rank_list(listed)
    if ranks is None or ranks == [part.rank for part in lake.version(run).parts]:
        version, freed = None, sum(drop_run(lake, run))
    else:
        with BuildOptions(workers=None).builder(lake) as builder:
            # Older versions hold their files until `gc` removes those.
            version, freed = builder.rebuild(run, without=ranks).version.number, 0
    print_records(
        [{"run": run, "ranks_dropped": ranges(ranks) if ranks else "all", "version": version, "bytes_freed": freed}],
        form,
    )
