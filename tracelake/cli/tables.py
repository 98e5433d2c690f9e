import textwrap
from collections.abc import Sequence

import click

from tracelake.catalog.graph import Catalog, load_catalog
from tracelake.cli.options import format_option, lake_option
from tracelake.cli.output import print_records
from tracelake.errors import UsageError
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version


@click.command("tables")
@lake_option
@format_option
def command(location: str, form: str) -> None:
    """List the tables, with their rows over all runs."""
    versions = newest_versions(location)
    records = {}
    for catalog in catalogs(versions):
        for name in [*catalog.schemas, *catalog.models]:
            kind = catalog.models[name].scope if name in catalog.models else "ingested"
            rows = sum(version.tables[name].rows for version in versions if name in version.tables)
            doc = catalog.doc(name)
            if not name.startswith("_") and kind != "pair":
                records[name] = {
                    "table": name,
                    "kind": {"ingested": "ingested", "lake": "across runs"}.get(kind, "model"),
                    "rows": None if kind == "lake" else rows,
                    "description": textwrap.shorten(doc.partition(". ")[0].rstrip("."), 90) if form == "table" else doc,
                }
    print_records([records[name] for name in sorted(records)], form)


def newest_versions(location: str, *, quietly: bool = False) -> list[Version]:
    """None where there is no lake yet: what tables there would be is worth knowing before the first run."""
    try:
        lake = Lake(location)
    except UsageError as error:
        if not quietly:
            click.echo(f"note: {error}", err=True)
        return []
    return lake.newest_versions()


def catalogs(versions: Sequence[Version]) -> list[Catalog]:
    """One for each set of user models that runs have, newest last."""
    sets = {tuple(version.settings.models.items()): version.settings.models for version in versions}
    return [load_catalog(models) for models in sets.values()] or [load_catalog()]
