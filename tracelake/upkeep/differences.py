"""The rows by which two versions differ."""

from collections.abc import Sequence

from tracelake.duck import identifier
from tracelake.errors import UsageError, suggest
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Table, Version
from tracelake.lake.relations import select_from


def changed_tables(old: Version, new: Version) -> list[str]:
    """The public tables that may hold other rows."""
    names = sorted(name for name in {*old.tables, *new.tables} if not name.startswith("_"))
    return [name for name in names if _files(old, name) != _files(new, name)]


def changed_rows(lake: Lake, old: Version, new: Version, table: str, order: Sequence[str] = ()) -> str:
    """A query: `change` (removed or added), then the row. A changed row is one of each, side by side."""
    held = [version.tables[table] for version in (old, new) if table in version.tables]
    if not held:
        raise UsageError(f"neither version has a table {table}.{suggest(table, new.tables)}")
    columns = {name: kind for one in held for name, kind in one.columns.items()}
    names = ", ".join(identifier(name) for name in columns if name != "run") or "run"
    # Files that both versions share cannot differ, so one changed rank of a thousand costs one rank.
    shared = set(_files(old, table)) & set(_files(new, table))

    def rows(version: Version) -> str:
        own = version.tables.get(table, Table(columns))
        pieces = tuple(piece for piece in own.pieces if not shared.issuperset(file.path for file in piece.files))
        return f"SELECT {names} FROM ({select_from(lake.store, [Table(own.columns, pieces)], columns)})"

    keys = ", ".join([*map(identifier, order), "1 DESC", names])
    return f"""
        WITH old AS ({rows(old)}), new AS ({rows(new)})
        FROM (
          SELECT 'removed' AS change, * FROM (FROM old EXCEPT ALL FROM new)
          UNION ALL
          SELECT 'added', * FROM (FROM new EXCEPT ALL FROM old)
        ) ORDER BY {keys}"""


def _files(version: Version, table: str) -> list[str]:
    return [file.path for file in version.tables[table].files] if table in version.tables else []
