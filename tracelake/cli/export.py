from pathlib import Path

import click

from tracelake.cli.options import lake_option, run_and_version
from tracelake.cli.output import printable
from tracelake.exports import TARGETS, exporter
from tracelake.lake.lake import Lake


@click.command("export")
@click.argument("run")
@click.option("--to", "target", type=click.Choice(list(TARGETS)), required=True, help="The tool or format.")
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="Where to write.")
@lake_option
def command(run: str, target: str, output: Path, location: str) -> None:
    """Write RUN, or RUN@VERSION, for another tool. Prints the files written."""
    lake = Lake(location)
    for file in exporter(target)(lake, lake.version(*run_and_version(run)), output):
        click.echo(printable(str(file)))
