import click

from tracelake.api.tables import list_columns
from tracelake.cli.options import format_option, lake_option
from tracelake.cli.output import print_records, printable
from tracelake.cli.tables import contents


@click.command("describe")
@click.argument("table")
@lake_option
@format_option
def command(table: str, location: str, form: str) -> None:
    """Show what a table holds, and its columns with their types and meanings."""
    name, (catalog, versions) = table.lower(), contents(location)
    columns, model = list_columns(catalog, versions, name), catalog.models.get(name)
    if form == "table":
        click.echo(f"{name}: {printable(catalog.doc(name))}")
        if grain := (model or catalog.schemas[name]).grain:
            click.echo(f"One row per: {', '.join(grain)}")
        if model and (inputs := catalog.inputs(model)):
            click.echo(f"Made from: {', '.join(inputs)}")
        click.echo()
    print_records(columns, form)
