import re
import sys
import warnings

import click

from tracelake.cli.options import format_option, lake_option
from tracelake.cli.output import print_rows, printable
from tracelake.errors import UsageError
from tracelake.lake.lake import Lake
from tracelake.lake.query import Session


@click.command("sql")
@click.argument("query")
@click.option(
    "--at", metavar="RUN[@VERSION]", multiple=True, help="Query only this run, at this version. May be repeated."
)
@lake_option
@format_option
def command(query: str, at: tuple[str, ...], location: str, form: str) -> None:
    """Run one query, in DuckDB's SQL, on the newest version of every run. A QUERY of - is read from stdin."""
    versions = dict(map(run_and_version, at))
    if len(versions) < len(set(at)):
        raise UsageError("--at can name each run only once")
    with Session(Lake(location), versions) as session, warnings.catch_warnings(record=True) as caught:
        print_rows(*session.rows(sys.stdin.read() if query == "-" else query), form)
    for warning in caught:
        click.echo(f"warning: {printable(str(warning.message))}", err=True)


def run_and_version(text: str) -> tuple[str, int | None]:
    found = re.fullmatch(r"([^@]+)(?:@([0-9]{1,9}))?", text)
    if not found:
        raise UsageError(f"{text}: name a run as RUN or RUN@VERSION, such as job@2")
    return found[1], int(found[2]) if found[2] else None
