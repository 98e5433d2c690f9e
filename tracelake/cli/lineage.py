import click

from tracelake.catalog.lineage import ColumnOf, Lineage
from tracelake.catalog.schemas import schemas
from tracelake.cli.options import format_option, lake_option
from tracelake.cli.output import print_records
from tracelake.cli.tables import contents
from tracelake.errors import UsageError, suggest


@click.command("lineage")
@click.argument("subject", metavar="MODEL[.COLUMN]")
@lake_option
@format_option
def command(subject: str, location: str, form: str) -> None:
    """Show which columns each column of a model is computed from, and the ingested ones behind those."""
    table, _, column = subject.lower().partition(".")
    catalog, _ = contents(location, quietly=True)
    catalog.check_has(table)
    if table in schemas():
        raise UsageError(f"{table} is read from the dumps, and made from no table. See `tracelake describe {table}`")
    lineage = Lineage(catalog)
    columns = lineage.direct(table)
    if column and column not in columns:
        raise UsageError(f"{table} has no column {column}.{suggest(column, columns)}")

    def listed(sources: set[ColumnOf]) -> list[str] | str:
        names = sorted(".".join(source) for source in sources)
        return names if form == "json" else ", ".join(names)

    names = [column] if column else columns
    records = [
        {"column": n, "made_from": listed(columns[n]), "origins": listed(lineage.origins(table, n))} for n in names
    ]
    print_records(records, form)
