import textwrap

import click

from tracelake.api.tables import list_tables
from tracelake.catalog.graph import Catalog, load_catalog
from tracelake.cli.options import format_option, lake_option
from tracelake.cli.output import print_records, printable
from tracelake.errors import UsageError
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.lake.user_models import lake_catalog


@click.command("tables")
@click.option(
    "--dialect",
    type=click.Choice(["duckdb", "trino", "spark"]),
    help="Print the statements that declare every table under tables/ to that engine.",
)
@lake_option
@format_option
def command(dialect: str | None, location: str, form: str) -> None:
    """List the tables, with their rows over all runs."""
    if dialect:
        from tracelake.exports.statements import statements

        click.echo("\n".join(statements(Lake(location), dialect)))
        return
    catalog, versions = contents(location)
    records = list_tables(catalog, versions)
    for record in records if form == "table" else ():
        record["description"] = textwrap.shorten(record["description"].partition(". ")[0].rstrip("."), 90)
    print_records(records, form)
    for cause in catalog.broken.values():
        click.echo(f"warning: {printable(cause)}", err=True)


def contents(location: str, *, quietly: bool = False) -> tuple[Catalog, list[Version]]:
    """Also where there is no lake yet: what tables there would be is worth knowing before the first run."""
    try:
        lake = Lake(location)
    except UsageError as error:
        if not quietly:
            click.echo(f"note: {error}", err=True)
        return load_catalog(), []
    return lake_catalog(lake), lake.newest_versions()
