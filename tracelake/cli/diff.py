import click

from tracelake.api.arguments import run_and_version
from tracelake.cli.options import format_option, lake_option, memory_option
from tracelake.cli.output import print_records, print_rows
from tracelake.errors import UsageError
from tracelake.lake.lake import Lake
from tracelake.lake.query import Session
from tracelake.upkeep.differences import changed_rows, changed_tables

_COUNTS = (
    "SELECT count(*) FILTER (change = 'removed') AS removed, count(*) FILTER (change = 'added') AS added FROM ({})"
)


@click.command("diff")
@click.argument("old", metavar="RUN[@VERSION]")
@click.argument("new", metavar="[RUN@VERSION]", required=False)
@click.option("--table", help="Print this table's removed and added rows. Without it, they are counted for each table.")
@memory_option
@lake_option
@format_option
def command(old: str, new: str | None, table: str | None, location: str, form: str) -> None:
    """Show the rows by which two versions differ. With RUN alone: its newest version against the one before."""
    lake = Lake(location)
    run, number = run_and_version(old)
    after = lake.version(*run_and_version(new)) if new else lake.version(run)
    if not new and number is None:
        number = max((earlier for earlier in lake.version_numbers(run) if earlier < after.number), default=None)
        if number is None:
            raise UsageError(f"{run} has only one version")
    before = lake.version(run, number)
    with Session(lake, {after.run: after.number}) as session:
        if table:
            catalog, name = session.catalog, table.lower()
            declared = catalog.models.get(name) or catalog.schemas.get(name)
            print_rows(*session.rows(changed_rows(lake, before, after, name, declared.grain if declared else ())), form)
            return
        counts = [
            {"table": name, **session.records(_COUNTS.format(changed_rows(lake, before, after, name)))[0]}
            for name in changed_tables(before, after)
        ]
    print_records(
        [row for row in counts if row["removed"] or row["added"]], form, columns=["table", "removed", "added"]
    )
