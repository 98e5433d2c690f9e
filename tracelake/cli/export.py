from pathlib import Path

import click

from tracelake.cli.options import lake_option, run_and_version
from tracelake.cli.output import printable
from tracelake.errors import UsageError
from tracelake.exports import TARGETS, exporter
from tracelake.lake.lake import Lake


@click.command("export")
@click.argument("run")
@click.option("--to", "target", type=click.Choice(list(TARGETS)), required=True, help="The tool or format.")
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="Where to write.")
@click.option("--base", metavar="RUN", help="With --to xlsx: write the comparison of RUN against this run.")
@lake_option
def command(run: str, target: str, output: Path, base: str | None, location: str) -> None:
    """Write RUN, or RUN@VERSION, for another tool. Prints the files written."""
    if base:
        if target != "xlsx":
            raise UsageError("--base goes with --to xlsx")
        from tracelake.cli.compare import command as compare

        click.get_current_context().invoke(compare, subjects=(base, run), output=str(output), location=location)
        return
    lake = Lake(location)
    for file in exporter(target)(lake, lake.version(*run_and_version(run)), output):
        click.echo(printable(str(file)))
