import sys

import click

import tracelake
from tracelake.api.arguments import run_and_version
from tracelake.cli.options import format_option, lake_option, memory_option
from tracelake.cli.output import print_rows
from tracelake.errors import UsageError


@click.command("sql")
@click.argument("query")
@click.option(
    "--at", metavar="RUN[@VERSION]", multiple=True, help="Query only this run, as it was then. May be repeated."
)
@click.option("--base", metavar="RUN[@VERSION]", help="With --new: also see base.*, new.* and the pair tables.")
@click.option("--new", metavar="RUN[@VERSION]", help="The run that is compared with the base.")
@click.option(
    "--dialect", type=click.Choice(["spark", "trino"]), help="Print the query for that engine; do not run it."
)
@memory_option
@lake_option
@format_option
def command(
    query: str, at: tuple[str, ...], base: str | None, new: str | None, dialect: str | None, location: str, form: str
) -> None:
    """Run one query, in DuckDB's SQL, on the newest version of every run. A QUERY of - is read from stdin."""
    query = sys.stdin.read() if query == "-" else query
    if dialect:
        from tracelake.catalog.dialects import translate
        from tracelake.cli.tables import contents

        click.echo(translate(query, dialect, contents(location, quietly=True)[0]))
        return
    versions = dict(map(run_and_version, at))
    if len(versions) < len(set(at)):
        raise UsageError("--at can name each run only once")
    with tracelake.open(location).session(query, versions, base, new) as session:
        print_rows(*session.rows(query), form)
