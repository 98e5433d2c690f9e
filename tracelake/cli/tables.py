import textwrap

import click

from tracelake.catalog.graph import Catalog, load_catalog
from tracelake.cli.options import format_option, lake_option
from tracelake.cli.output import print_records, printable
from tracelake.errors import UsageError
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.lake.user_models import lake_catalog


@click.command("tables")
@lake_option
@format_option
def command(location: str, form: str) -> None:
    """List the tables, with their rows over all runs."""
    catalog, versions = contents(location)
    records = []
    for name in sorted([*catalog.schemas, *catalog.models]):
        scope, doc = catalog.models[name].scope if name in catalog.models else "ingested", catalog.doc(name)
        if not name.startswith("_"):
            rows = sum(version.tables[name].rows for version in versions if name in version.tables)
            records.append(
                {
                    "table": name,
                    "kind": {"ingested": "ingested", "lake": "across runs", "pair": "two runs"}.get(scope, "model"),
                    "rows": None if scope in ("lake", "pair") else rows,
                    "description": textwrap.shorten(doc.partition(". ")[0].rstrip("."), 90) if form == "table" else doc,
                }
            )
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
