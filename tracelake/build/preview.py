"""A run from an earlier release, as a `rebuild` would leave it. Reports read that, and the lake is not written to."""

import warnings
import weakref
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tracelake.catalog.graph import Catalog, load_catalog
from tracelake.dumps.caches import hold_cache, new_cache_path, sweep_caches
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Table, Version
from tracelake.lake.user_models import lake_catalog
from tracelake.storage import LocalStore, Stamp, Store

if TYPE_CHECKING:
    import duckdb


def up_to_date(lake: Lake, *versions: Version) -> tuple[Lake, list[Version]]:
    """The versions with every table and column of this release, and the lake in which to read them."""
    if not any(map(_is_outdated, versions)):
        return lake, list(versions)
    preview = _Preview(lake)
    return preview, [preview.built(version) for version in versions]


def _is_outdated(version: Version) -> bool:
    return any(_lacks(version, name, load_catalog()) for name in load_catalog().stored())


def _lacks(version: Version, name: str, catalog: Catalog) -> bool:
    table = version.tables.get(name)
    return table is None or not (table.error or catalog.types(name).keys() <= table.columns.keys())


class _Preview(Lake):
    def __init__(self, lake: Lake) -> None:
        self.store, self._lake = _Overlay(lake.store), lake
        self._built: dict[tuple[str, int | None], Version] = {}

    def version(self, run: str, number: int | None = None) -> Version:
        return self._built.get((run, number)) or self._lake.version(run, number)

    def built(self, version: Version) -> Version:
        from tracelake.build.derive import Derivation

        run, key = version.run, (version.run, version.number)
        if key not in self._built and _is_outdated(version):
            message = f"{run} is from an earlier release, so its tables are built anew for each command"
            warnings.warn(f"{message}. `tracelake rebuild {run}` stores them", stacklevel=3)
            catalog = lake_catalog(self._lake)
            tables = {name: Table(schema.types, is_ingested=True) for name, schema in catalog.schemas.items()}
            tables |= {name: table for name, table in version.tables.items() if table.is_ingested}
            settings = catalog.values(version.settings.values)
            Derivation(self, run, catalog, tables, settings, version.tables, self.sizes(run)).run(version.notes)
            self._built[key] = replace(version, tables=tables)
        return self._built.get(key, version)


class _Overlay(LocalStore):
    """Shows another store's files. What is written goes to a private folder, which lasts as long as this does."""

    def __init__(self, below: Store) -> None:
        sweep_caches()
        super().__init__(str(new_cache_path()))
        weakref.finalize(self, hold_cache(self.path))
        self.root, self._below = below.root, below

    def address(self, path: str) -> str:
        return str(self.path / path) if self._has(path) else self._below.address(path)

    def entries(self, folder: str) -> tuple[dict[str, Stamp], list[str]]:
        return self._below.entries(folder)

    def names(self, folder: str) -> list[str]:
        return self._below.names(folder)

    def walk(self, folder: str) -> dict[str, Stamp]:
        return self._below.walk(folder)

    def stamp(self, path: str) -> Stamp | None:
        return super().stamp(path) if self._has(path) else self._below.stamp(path)

    def read(self, path: str, limit: int = -1) -> bytes:
        return super().read(path, limit) if self._has(path) else self._below.read(path, limit)

    def fetch(self, path: str, scratch: Path) -> Path:
        return self.path / path if self._has(path) else self._below.fetch(path, scratch)

    def attach(self, connection: "duckdb.DuckDBPyConnection") -> None:
        self._below.attach(connection)

    def _has(self, path: str) -> bool:
        return (self.path / path).is_file()
