"""What a rebuild would do, and why, judged from a manifest alone."""

from collections.abc import Iterator, Mapping
from typing import Any

from tracelake import __version__
from tracelake.build.derive import Derivation
from tracelake.catalog.graph import Catalog, load_catalog
from tracelake.catalog.models import Model
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Piece, Table, Version, is_whole
from tracelake.readers.formats import FORMATS


def stale_tables(lake: Lake, version: Version, catalog: Catalog, chosen: Mapping[str, Any]) -> dict[str, list[str]]:
    """The tables that would be built or dropped under these settings, by the reason. One may have several."""
    sizes, settings = lake.sizes(version.run), catalog.values(chosen)
    tables = {name: Table(schema.types, is_ingested=True) for name, schema in catalog.schemas.items()}
    tables |= {name: table for name, table in version.tables.items() if table.is_ingested}
    derivation = Derivation(lake, version.run, catalog, tables, settings, version.tables, sizes)
    for _, tasks in derivation.stages(version.notes):
        for planned, order in tasks:
            planned |= {model.name: Table({}, (Piece(order.keys[model.name]),)) for model in order.models}

    maker = version.made.tracelake if version.made else "0.1.0"
    upgraded = "tracelake's models changed" + f" from {maker} to {__version__}" * (maker != __version__)
    reasons: dict[str, list[str]] = {}
    for name, model in catalog.stored().items():
        if name in derivation.built:
            inherited = [why for table in catalog.inputs(model) for why in reasons.get(table, ())]
            found = [*_own_reasons(model, version, catalog, settings, sizes), *inherited]
            reasons[name] = list(dict.fromkeys(found)) or [upgraded]
    for name in sorted(version.tables.keys() ^ tables.keys()):
        if name in catalog.broken:
            reasons[name] = [f"your model does not work: {catalog.broken[name]}"]
        elif name not in derivation.built:
            reasons[name] = [f"your model {name} is gone" if name.removesuffix(".sql") in version.models else upgraded]
    stale: dict[str, list[str]] = {}
    for name, why in ((name, why) for name, whys in reasons.items() for why in whys):
        stale.setdefault(why, []).append(name)
    return stale


def _own_reasons(
    model: Model, version: Version, catalog: Catalog, settings: Mapping[str, Any], sizes: Mapping[str, int]
) -> Iterator[str]:
    before, held = load_catalog(version.models), version.tables.get(model.name)
    if model.is_users and model.name not in version.models:
        yield f"your model {model.name} is new"
    elif model.is_users and (model.name not in before.models or before.models[model.name].code != model.code):
        yield f"your model {model.name} changed"
    elif held and held.error:
        yield f"{model.name} failed last time"
    if model.name in before.models:
        gone = set(before.inputs(before.models[model.name])).intersection(version.models) - catalog.models.keys()
        yield from (f"your model {name} is gone" for name in sorted(gone))
    was = catalog.values(version.settings.values)
    yield from (f"the setting {name} changed" for name in model.settings if was[name] != settings[name])
    if held and not all(is_whole(piece, sizes) for piece in held.pieces):
        yield f"a file of {model.name} is missing"


def has_old_reader(version: Version) -> bool:
    return any(part.reader in FORMATS and FORMATS[part.reader].version != part.reader_version for part in version.parts)
