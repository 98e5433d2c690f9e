from dataclasses import asdict

import click

from tracelake.api.building import BuildOptions
from tracelake.api.rebuilding import Stale, rebuild_runs, stale
from tracelake.cli.building import build_options, finish
from tracelake.cli.options import format_option, lake_option
from tracelake.cli.output import print_records
from tracelake.errors import is_transient
from tracelake.lake.lake import Lake
from tracelake.messages import some_of


@click.command("rebuild")
@click.argument("runs", metavar="[RUN]...", nargs=-1)
@click.option("--dry-run", is_flag=True, help="Only say what is stale, in which runs, and why.")
@build_options
@lake_option
@format_option
def command(runs: tuple[str, ...], dry_run: bool, options: BuildOptions, location: str, form: str) -> None:
    """Build the models that are stale, from the lake alone. Without RUN, for every run.

    A model of yours that has changed is always built for every run, and then takes the old one's place in all.
    """
    lake = Lake(location)
    if dry_run:
        _print_stale(stale(lake, runs, options.choices), form)
        return
    rebuilt = rebuild_runs(lake, runs, options)
    finish(rebuilt.outcomes, rebuilt.errors, form, can_retry=any(map(is_transient, rebuilt.failures.values())))


def _print_stale(found: list[Stale], form: str) -> None:
    if form != "table":
        print_records(list(map(asdict, found)), form, columns=["run", "why", "tables"])
        return
    runs: dict[tuple[str, str], list[str]] = {}
    for one in found:
        public_first = sorted(one.tables, key=lambda name: name.startswith("_"))
        runs.setdefault((one.why, some_of(public_first)), []).append(one.run)
    if runs:
        print_records([{"why": why, "tables": tables, "runs": some_of(of)} for (why, tables), of in runs.items()], form)
    else:
        click.echo("Nothing is stale.")
