"""`tables/`: the newest version of each run, laid out for a plain glob in other tools."""

import posixpath
from collections.abc import Iterator

from tracelake.errors import LakeError
from tracelake.fingerprints import fingerprint
from tracelake.lake.lake import Lake, scratch_folder
from tracelake.lake.manifest import Table, Version
from tracelake.lake.ownership import own_files


def refresh_view(lake: Lake, version: Version, *earlier: Version) -> None:
    """Add what is lacking and remove what is stale, which also repairs what a dead writer left."""
    wanted, present = view_links(version), view_of(lake, version.run, version, *earlier)
    _write_empty_files(
        lake, version.run, [table for name, table in version.tables.items() if not table.files and name[0] != "_"]
    )
    # Stale first: a reader in between may miss rows, but never sees one twice.
    lake.store.remove(present - wanted.keys())
    for path in wanted.keys() - present:
        lake.store.link(wanted[path], path)


def view_links(version: Version) -> dict[str, str]:
    """Each path of the view, and the file that it shows."""
    public = ((name, table) for name, table in version.tables.items() if not name.startswith("_"))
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


def _write_empty_files(lake: Lake, run: str, tables: list[Table]) -> None:
    """A glob that matches nothing is an error, so an empty table has a file with its columns and no rows."""
    present = {f"empty/{name}" for name in lake.store.names("empty")}
    lacking = {path: table for table in tables if (path := _empty_path(table)) not in present}
    if not lacking:
        return
    import duckdb

    from tracelake.duck import connect, literal, no_rows, speakable

    with connect(threads=1) as connection, lake.store.scratch(scratch_folder(run)) as scratch:
        for path, table in lacking.items():
            file = scratch / posixpath.basename(path)
            try:
                connection.execute(f"COPY ({no_rows(table.columns)}) TO {literal(speakable(file))} (FORMAT parquet)")
            except duckdb.Error as error:
                raise LakeError(f"cannot write {lake.store.address(path)}: {error}") from error
            lake.store.keep(file, path)
