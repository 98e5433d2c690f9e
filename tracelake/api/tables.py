"""What tables a lake has, and what their columns mean."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tracelake.lake.manifest import Version

if TYPE_CHECKING:
    from tracelake.catalog.graph import Catalog

_KINDS = {"rank": "model", "run": "model", "lake": "across runs", "pair": "two runs"}


def list_tables(catalog: "Catalog", versions: Sequence[Version]) -> list[dict[str, Any]]:
    records = []
    for name in sorted(name for name in [*catalog.schemas, *catalog.models] if not name.startswith("_")):
        model, rows = catalog.models.get(name), sum(one.tables[name].rows for one in versions if name in one.tables)
        facts = {
            "kind": ("on demand" if model.is_on_demand else _KINDS[model.scope]) if model else "ingested",
            "rows": rows if not model or model.is_stored else None,
        }
        records.append({"table": name, **facts, "description": catalog.doc(name)})
    return records


def list_columns(catalog: "Catalog", versions: Sequence[Version], table: str) -> list[dict[str, Any]]:
    catalog.check_has(table)
    types = {column.name: column.type for column in catalog.columns(table)}
    if (model := catalog.models.get(table)) and model.is_users:
        # It may leave its columns to DuckDB.
        types |= next((one.tables[table].columns for one in reversed(versions) if table in one.tables), {})
    docs = {column.name: column.doc for column in catalog.columns(table)}
    return [{"column": name, "type": kind, "description": docs.get(name)} for name, kind in types.items()]
