"""What Dagster is told of each public table and of the report: before a build, and after one."""

from pathlib import Path

import dagster as dg

from tracelake.catalog.graph import Catalog
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.readers.formats import FORMATS
from tracelake.reports.html.kept import report_path

from .partitions import runs
from .resources import LakeResource
from .tags import DATA_VERSION_TAG

REPORT = "report"


def public_tables(catalog: Catalog) -> list[str]:
    """Each after those that it is made from."""
    return [name for name in [*catalog.schemas, *catalog.stored()] if not name.startswith("_")]


def asset_specs(catalog: Catalog, lake: LakeResource) -> list[dg.AssetSpec]:
    parents: dict[str, set[str]] = {}
    for name, model in catalog.stored().items():
        # A private table is no asset, and those that it is made from stand in for it.
        parents[name] = {
            each for read in catalog.inputs(model) for each in (parents[read] if read[0] == "_" else [read])
        }
    report = dg.AssetSpec(
        lake.key(REPORT),
        deps=map(lake.key, ["run_health", "findings", "problems"]),
        description="The run as one page that opens offline, in the language of TRACELAKE_LANG.",
        group_name="reports",
        kinds={"html"},
        partitions_def=runs,
        skippable=True,
    )
    return [*(_spec(catalog, lake, name, parents.get(name, set())) for name in public_tables(catalog)), report]


def _spec(catalog: Catalog, lake: LakeResource, name: str, parents: set[str]) -> dg.AssetSpec:
    model = catalog.models.get(name)
    columns = [dg.TableColumn(c.name, c.type or "inferred", c.doc) for c in catalog.columns(name)]
    readers = "+".join(str(kind.version) for kind in FORMATS.values())
    code = f"\n\n```sql\n{model.query}\n```" if model and model.query else ""
    return dg.AssetSpec(
        lake.key(name),
        deps=map(lake.key, sorted(parents)),
        description=catalog.doc(name) + code,
        group_name=model.subject if model else "ingested",
        code_version=model.fingerprint if model else f"{catalog.schemas[name].fingerprint}-{readers}",
        kinds={"python" if model.function else "duckdb"} if model else {"parquet"},
        metadata={"dagster/column_schema": dg.TableSchema(columns)},
        partitions_def=runs,
        skippable=True,
    )


def table_event(lake: LakeResource, version: Version, name: str, **work: int) -> dg.AssetMaterialization:
    table = version.tables[name]
    metadata = {
        "dagster/row_count": table.rows,
        "dagster/partition_row_count": table.rows,
        "version": version.number,
        "bytes": sum(file.size for file in table.files),
    }
    tags = {DATA_VERSION_TAG: table.fingerprint}
    return dg.AssetMaterialization(lake.key(name), metadata=metadata | work, partition=version.run, tags=tags)


def report_event(lake: LakeResource, opened: Lake, version: Version) -> dg.AssetMaterialization:
    address = opened.store.address(report_path(version.run))
    url = lake.page_of(version.run) or (address if "://" in address else Path(address).as_uri())
    metadata = {"path": dg.MetadataValue.path(address), "url": dg.MetadataValue.url(url)}
    tags = {DATA_VERSION_TAG: version.fingerprint}
    return dg.AssetMaterialization(lake.key(REPORT), metadata=metadata, partition=version.run, tags=tags)
