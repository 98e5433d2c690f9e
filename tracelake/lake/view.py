"""`tables/`: the newest version of each run, laid out for a plain glob in other tools."""

import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress

from tracelake.errors import LakeError
from tracelake.fingerprints import fingerprint
from tracelake.lake.definitions import definitions
from tracelake.lake.lake import Lake, scratch_folder
from tracelake.lake.manifest import Table, Version
from tracelake.lake.ownership import own_files
from tracelake.lake.user_models import FOLDER, recorded_models
from tracelake.storage import LocalStore


def refresh_view(lake: Lake, version: Version, *earlier: Version) -> None:
    """Add what is lacking and remove what is stale, which also repairs what a dead writer left."""
    _show(lake, version, view_of(lake, version.run, version, *earlier))


def advance_view(lake: Lake, version: Version, previous: Version | None) -> None:
    """After a build. In object storage a look at the view costs a request a table, so a mark says what it shows."""
    if isinstance(lake.store, LocalStore):
        refresh_view(lake, version, previous or version)
        return
    folder = f"runs/{version.run}/shown"

    def mark(shown: Version) -> str:
        return f"{folder}/{fingerprint(shown.number, view_links(lake, shown))}"

    if (wanted := mark(version)) in (marks := own_files(lake.store, folder)):
        return
    lake.store.remove(marks)
    if previous is None or mark(previous) in marks:
        _show(lake, version, set(view_links(lake, previous) if previous else ()))
    else:
        refresh_view(lake, version, previous)
    lake.store.create(wanted, b"")


def _show(lake: Lake, version: Version, present: set[str]) -> None:
    empty = [table for name, table in version.tables.items() if not table.files and name[0] != "_"]
    _relink(lake, view_links(lake, version), present, empty, scratch_folder(version.run))
    # A switch of the user's models publishes without the run's lock.
    if max(lake.version_numbers(version.run), default=0) > version.number:
        refresh_view(lake, lake.version(version.run), version)


def switch_view(lake: Lake, name: str, versions: Sequence[Version]) -> None:
    """Show a table as these versions have it, and nothing else of it. On a file system, its whole folder is swapped."""
    store, folder = lake.store, f"tables/{name}"
    held = [(version, version.tables[name]) for version in versions if name in version.tables]
    wanted = dict(link for version, table in held for link in _links(version, name, table))
    empty = [table for _, table in held if not table.files]
    present = own_files(store, folder).keys()
    if not isinstance(store, LocalStore) or store.is_linked(folder) or store.walk(folder).keys() - present:
        return _relink(lake, wanted, set(present), empty, FOLDER)
    _write_empty_files(lake, FOLDER, _lacking(lake, empty))
    # These are as deep as the table's folder, so the relative links hold.
    with store.scratch(FOLDER) as new, store.scratch(FOLDER) as old:
        for path, target in wanted.items():
            store.link(target, path.replace(folder, f"{FOLDER}/{new.name}", 1))
        (place := store.path / folder).parent.mkdir(exist_ok=True)
        try:
            with suppress(FileNotFoundError):
                place.rename(old)
            if wanted:
                new.rename(place)
        except PermissionError:
            # Another user's folder can be written to by the group, and still not be moved.
            _relink(lake, wanted, set(present), empty, FOLDER)


def _relink(lake: Lake, wanted: dict[str, str], present: set[str], empty: list[Table], aside: str) -> None:
    new = {path: wanted[path] for path in wanted.keys() - present}
    if has_links := isinstance(lake.store, LocalStore):
        _write_empty_files(lake, aside, _lacking(lake, empty))
    # Stale first: a reader in between may miss rows, but never sees one twice, or two definitions.
    lake.store.remove(present - wanted.keys())
    # Where a link is a copy, writing an empty file in its place is one request less.
    tables = {} if has_links else {_empty_path(table): table for table in empty}
    _write_empty_files(lake, aside, {path: tables[target] for path, target in new.items() if target in tables})
    for path, target in new.items():
        if target not in tables:
            lake.store.link(target, path)


def view_links(lake: Lake, version: Version) -> dict[str, str]:
    """Each path of the view, and the file that it shows. Tables of other definitions than the lake's are left out."""
    hidden = set()
    if version.models and (models := recorded_models(lake)) and models.texts != version.models:
        own, wanted = definitions(version.models), definitions(models.texts)
        hidden = {name for name in version.models.keys() & wanted if own.get(name) != wanted[name]}
    public = ((name, table) for name, table in version.tables.items() if name[0] != "_" and name not in hidden)
    return dict(link for name, table in public for link in _links(version, name, table))


def view_of(lake: Lake, run: str, *versions: Version) -> set[str]:
    """A file with rows is named after its table. An empty one is known to be ours in the tables of `versions`."""
    known = {name for version in versions for name in version.tables}
    return {
        path
        for table in lake.store.names("tables")
        for path in own_files(lake.store, f"tables/{table}/run={run}")
        if table in known or posixpath.basename(path).startswith(f"{table}-")
    }


def _links(version: Version, name: str, table: Table) -> Iterator[tuple[str, str]]:
    def place(rank: int | None, target: str) -> tuple[str, str]:
        folder = f"tables/{name}/run={version.run}" + (f"/rank={rank}" if table.is_ingested else "")
        return f"{folder}/{posixpath.basename(target)}", target

    yield from (place(piece.rank, file.path) for piece in table.pieces for file in piece.files)
    if not table.files and not table.error:
        yield place(version.parts[0].rank, _empty_path(table))


def _empty_path(table: Table) -> str:
    return f"empty/{fingerprint(list(table.columns.items()))}.parquet"


def _lacking(lake: Lake, tables: list[Table]) -> dict[str, Table]:
    present = {f"empty/{name}" for name in lake.store.names("empty")}
    return {path: table for table in tables if (path := _empty_path(table)) not in present}


def _write_empty_files(lake: Lake, aside: str, lacking: dict[str, Table]) -> None:
    """A glob that matches nothing is an error, so an empty table has a file with its columns and no rows."""
    if not lacking:
        return
    import duckdb

    from tracelake.duck import connect, literal, no_rows, speakable

    with connect(threads=1) as connection, lake.store.scratch(aside) as scratch:
        for path, table in lacking.items():
            file = scratch / posixpath.basename(path)
            try:
                connection.execute(f"COPY ({no_rows(table.columns)}) TO {literal(speakable(file))} (FORMAT parquet)")
            except duckdb.Error as error:
                raise LakeError(f"cannot write {lake.store.address(path)}: {error}") from error
            lake.store.keep(file, path)
