"""The tables over all runs, as Parquet under `tables/`.

To make them from each run's own files would cost every write as much as the lake is large. So `overview/` keeps a
digest: for each table that they read, one file with the rows of all runs. A write replaces its own run's rows there.
"""

import os
import warnings
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Self

import duckdb
import msgspec
from msgspec.structs import replace

from tracelake.catalog.graph import Catalog, load_catalog
from tracelake.catalog.models import Model
from tracelake.duck import file_pattern, identifier, literal, no_rows, speakable
from tracelake.errors import LakeError, MissingRowsWarning, QueryError, TracelakeError
from tracelake.fingerprints import checksum, fingerprint
from tracelake.lake.definitions import definitions
from tracelake.lake.labels import labels_of
from tracelake.lake.lake import CHANGES, Lake
from tracelake.lake.manifest import File, Piece, Settings, Table, Version
from tracelake.lake.ownership import is_own, own_files
from tracelake.lake.query import Session
from tracelake.lake.relations import select_from
from tracelake.lake.user_models import lake_catalog, user_models

FOLDER = "overview"
_FILE = "tracelake.parquet"
_DIGEST = f"{FOLDER}/digest.tracelake.json"
# A run with more rows than this in a table is read from its own files, rather than copied at every write.
_GATHERED_ROWS = 5000
# Each open manifest and file takes memory.
_RUNS_AT_ONCE = 250
# The folders of `sql/` whose tables are small, and read several times over.
_SUBJECTS = ("trends", "fleet")


class _Entry(msgspec.Struct, frozen=True):
    # Without its ranks, and with only the tables that were too large to gather.
    version: Version
    labels: dict[str, str]


class _Digest(msgspec.Struct, frozen=True):
    # Of the models that it serves.
    key: str
    # By name; None where that is no run.
    entries: dict[str, _Entry | None] = {}
    gathered: dict[str, Table] = {}
    written: tuple[str, ...] = ()


def refresh_overview(lake: Lake, *, anew: bool = False) -> None:
    """Bring the tables up to date with the runs that changed, or `anew` with all. Failing costs a warning."""
    try:
        with lake.locked(f"{FOLDER}/lock"):
            try:
                _refresh(lake, anew)
            except (duckdb.Error, FileNotFoundError):
                # The digest's own files may be damaged.
                _refresh(lake, anew=True)
    except (TracelakeError, OSError, duckdb.Error) as error:
        cause = str(error).partition("\n")[0]
        message = f"the tables over all runs in {lake.store.address('tables')} are not up to date: {cause}"
        warnings.warn(f"{message}. `tracelake gc` makes them anew", MissingRowsWarning, stacklevel=2)


def _refresh(lake: Lake, anew: bool) -> None:
    store, catalog = lake.store, lake_catalog(lake)
    models = {name: model for name, model in catalog.models.items() if model.is_published}
    inputs = stored_inputs(catalog)
    key = _key(catalog)
    wanted = definitions(user_models(lake).texts)
    held = _Digest("")
    with suppress(LakeError):
        held = lake.record(_DIGEST, _Digest) or held
    old = held if held.key == key and not anew else _Digest(key)

    # The marks first: a run that changes after they are listed leaves another.
    marks = _marks(lake)
    names = set(lake.names())
    changed = _changed(marks, names, old)
    if not changed and old is held:
        return
    fresh = {version.run: version for version in lake.newest_versions(sorted(changed & names))}
    entries = {run: old.entries.get(run) if run not in changed else None for run in names}
    with store.scratch(FOLDER) as scratch, _Maker(lake, catalog, scratch) as maker:
        tables = {run: maker.usable(version, inputs, wanted) for run, version in fresh.items()}
        entries |= {run: _entry(lake, version, tables[run]) for run, version in fresh.items()}
        maker.see(entries.values())
        gathered = {}
        for name in inputs:
            small = [own[name] for own in tables.values() if name in own and own[name].rows <= _GATHERED_ROWS]
            gathered[name] = maker.gather(name, old.gathered.get(name), changed, small)
        written = tuple(name for name, model in models.items() if maker.versions and maker.write(model))
    store.remove(lake_table_path(name) for name in {*held.written, *models}.difference(written))
    lake.put(_DIGEST, _Digest(old.key, entries, gathered, written), FOLDER)
    needed = {_DIGEST, *(file.path for table in gathered.values() for file in table.files)}
    unneeded = (path for path in own_files(store, FOLDER).keys() - needed if not path.startswith(CHANGES))
    store.remove([*marks, *unneeded])


def _marks(lake: Lake) -> list[str]:
    return [path for name in lake.store.names(CHANGES) if is_own(lake.store, path := f"{CHANGES}/{name}")]


def _changed(marks: Iterable[str], names: set[str], digest: _Digest) -> set[str]:
    return {path.removeprefix(f"{CHANGES}/").partition("@")[0] for path in marks} | (names ^ digest.entries.keys())


def _key(catalog: Catalog) -> str:
    needed = catalog.upstream(name for name, model in catalog.models.items() if model.is_published)
    return fingerprint({name: catalog.models[name].fingerprint for name in sorted(needed & catalog.models.keys())})


def stored_inputs(catalog: Catalog) -> list[str]:
    """The tables of each run that those over all runs are made from."""
    needed = {name for name, model in catalog.models.items() if model.is_published}
    for name, model in reversed(list(catalog.models.items())):
        if name in needed and model.scope == "lake":
            needed.update(catalog.inputs(model))
    return sorted(name for name in needed if catalog.scope(name) != "lake")


def _entry(lake: Lake, version: Version, tables: Mapping[str, Table]) -> _Entry:
    large = {name: table for name, table in tables.items() if table.rows > _GATHERED_ROWS}
    made = version.made and replace(version.made, command="", models={})
    brief = replace(version, parts=(), notes=(), tables=large, settings=Settings(version.settings.values), made=made)
    return _Entry(brief, labels_of(lake, version.run))


def lake_table_path(table: str) -> str:
    return f"tables/{table}/{_FILE}"


def published_rows(lake: Lake, table: str) -> str | None:
    """A query for a table over all runs as the last write left it, which costs the same in a lake of any size."""
    if not lake.store.stamp(path := lake_table_path(table)):
        return None
    return f"FROM read_parquet({literal(file_pattern(lake.store.address(path)))}, hive_partitioning = false)"


class AllRuns(Session):
    """A session for tracelake's own tables over all runs. Each is computed once, and each input read once."""

    is_guarded = False

    def __init__(self, lake: Lake) -> None:
        super().__init__(lake)
        self._labels: dict[str, dict[str, str]] | None = None

    def see(self, entries: Iterable[_Entry | None]) -> None:
        known = list(filter(None, entries))
        self.versions = sorted((entry.version for entry in known), key=lambda one: (one.published, one.run))
        self._labels = {entry.version.run: entry.labels for entry in known}

    @classmethod
    def of(cls, lake: Lake) -> "AllRuns":
        """From the digest, and the own files of the runs that have changed since. It writes nothing."""
        with suppress(LakeError, QueryError):
            return cls(lake)._filled(lake.record(_DIGEST, _Digest))
        # The digest's own files may be damaged.
        return cls(lake)._filled(None)

    def _filled(self, digest: _Digest | None) -> Self:
        names, inputs = set(self.lake.names()), stored_inputs(load_catalog())
        old = digest if digest and digest.key == _key(self.catalog) else _Digest("")
        changed = _changed(_marks(self.lake), names, old)
        entries = [entry for run, entry in old.entries.items() if entry and run not in changed]
        with self._explained(""):
            for name in inputs:
                self.connection.execute(f"CREATE TABLE {identifier(name)} AS {no_rows(self.catalog.types(name))}")
                self._add(name, [old.gathered[name]] if name in old.gathered else [])
                self.connection.execute(
                    f"DELETE FROM {identifier(name)} WHERE run IN (SELECT unnest(?::VARCHAR[]))", [sorted(changed)]
                )
                self._add(name, [entry.version.tables[name] for entry in entries if name in entry.version.tables])
            fresh = sorted(changed & names)
            for start in range(0, len(fresh), _RUNS_AT_ONCE):
                versions = self.lake.newest_versions(fresh[start : start + _RUNS_AT_ONCE])
                for name in inputs:
                    self._add(name, [version.tables[name] for version in versions if name in version.tables])
                entries += [_entry(self.lake, version, {}) for version in versions]
        self.provided.update(inputs)
        self.see(entries)
        return self

    def _add(self, name: str, tables: list[Table]) -> None:
        if any(table.rows for table in tables):
            columns = self.catalog.types(name)
            rows = select_from(self.lake.store, tables, columns)
            self.connection.execute(
                f"INSERT INTO {identifier(name)} SELECT {', '.join(map(identifier, columns))} FROM ({rows})"
            )

    def labels(self, run: str) -> Mapping[str, str]:
        return super().labels(run) if self._labels is None else self._labels[run]

    def stored(self, name: str) -> str | None:
        query, model = super().stored(name), self.catalog.models.get(name)
        if query or not model or model.is_users or model.scope != "lake" or model.subject not in _SUBJECTS:
            return query
        rows = self.rows_of(model, self.connection)
        return rows.query or no_rows(rows.columns)

    def is_worth_copying(self, name: str) -> bool:
        return name in self.catalog.models and self.catalog.models[name].subject in _SUBJECTS


class _Maker(AllRuns):
    """A session on the digest instead of the manifests."""

    def __init__(self, lake: Lake, catalog: Catalog, scratch: Path) -> None:
        super().__init__(lake)
        self.catalog, self._scratch = catalog, scratch
        # From object storage each file is fetched once, which beats DuckDB's many small reads.
        self._fetch = cache(lambda path: str(lake.store.fetch(path, scratch)))

    def usable(self, version: Version, inputs: list[str], wanted: Mapping[str, str]) -> dict[str, Table]:
        """A table that has lost a file, or comes from another definition, costs only its own rows."""
        tables, own = {}, definitions(version.models)
        for name in (name for name in inputs if name in version.tables):
            table = version.tables[name]
            if table.rows <= _GATHERED_ROWS and not all(map(self._is_whole, table.files)):
                message = f"the tables over all runs lack {name} of {version.run}: see `tracelake verify`"
                warnings.warn(message, MissingRowsWarning, stacklevel=2)
            elif not table.error and (name not in version.models or own.get(name) == wanted.get(name)):
                tables[name] = table
        return tables

    def _is_whole(self, file: File) -> bool:
        with suppress(FileNotFoundError, PermissionError):
            return checksum(Path(self._fetch(file.path))) == file.checksum
        return False

    def gather(self, name: str, held: Table | None, changed: Collection[str], fresh: list[Table]) -> Table:
        """The digest of a table, with the rows of the changed runs replaced. It is then provided."""
        store, model = self.lake.store, self.catalog.models.get(name)
        large = [version.tables[name] for version in self.versions if name in version.tables]
        # The types of a user's model are known only from its files.
        known = [*fresh, *large]
        declared = known[0].columns if known and model and model.is_users else self.catalog.types(name)
        parts = [select_from(store, fresh, declared, self._fetch)] if known or not held else []
        if held and (held.rows or not known):
            kept_rows = select_from(store, [held], locate=self._fetch)
            parts.append(f"FROM ({kept_rows}) WHERE run NOT IN ({', '.join(map(literal, changed))})")
        copy = f"{name} gathered"
        self.connection.execute(f"CREATE TABLE {identifier(copy)} AS ({') UNION ALL BY NAME ('.join(parts)})")
        columns = self.connection.table(identifier(copy))
        file, rows = self._written(copy)
        kept = File(f"{FOLDER}/{name}-{os.urandom(8).hex()}.parquet", rows, file.stat().st_size, "")
        store.keep(file, kept.path)
        rest = f" UNION ALL BY NAME {select_from(store, large)}" if large else ""
        self.connection.execute(f"CREATE VIEW {identifier(name)} AS SELECT * FROM {identifier(copy)}{rest}")
        self.provided.add(name)
        return Table(dict(zip(columns.columns, map(str, columns.types), strict=True)), (Piece("", (kept,)),))

    def write(self, model: Model) -> bool:
        """False for a model of the user's that fails, which costs only itself."""
        try:
            if self.is_worth_copying(model.name):
                self.provide(model.name, self.connection)
            else:
                rows = self.rows_of(model, self.connection)
                query = rows.query or no_rows(rows.columns)
                self.connection.execute(f"CREATE OR REPLACE TABLE {identifier(model.name)} AS {query}\n")
        except (TracelakeError, duckdb.Error) as error:
            if not model.is_users:
                raise
            cause = str(error).partition("\n")[0]
            warnings.warn(f"{model.name} is not in tables/, as it fails: {cause}", MissingRowsWarning, stacklevel=2)
            return False
        self.provided.add(model.name)
        if self.lake.store.is_linked(f"tables/{model.name}"):
            return False
        self.lake.store.keep(self._written(model.name)[0], lake_table_path(model.name))
        return True

    def _written(self, table: str) -> tuple[Path, int]:
        file = self._scratch / "rows"
        statement = f"COPY {identifier(table)} TO {literal(speakable(file))} (FORMAT parquet)"
        return file, self.connection.execute(statement).fetchall()[0][0]
