import click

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
    catalog.check_has(name)
    declared = {column.name: column for column in catalog.columns(name)}
    types = {column.name: column.type for column in declared.values()}
    if model := catalog.models.get(name):
        # A user's model may leave its columns to DuckDB.
        types |= next((v.tables[name].columns for v in reversed(versions) if model.is_users and name in v.tables), {})
    if form == "table":
        click.echo(f"{name}: {printable(catalog.doc(name))}")
        if grain := (model or catalog.schemas[name]).grain:
            click.echo(f"One row per: {', '.join(grain)}")
        if model and (inputs := catalog.inputs(model)):
            click.echo(f"Made from: {', '.join(inputs)}")
        click.echo()
    docs = {column.name: column.doc for column in declared.values()}
    print_records([{"column": c, "type": kind, "description": docs.get(c)} for c, kind in types.items()], form)
