"""A table's files as SQL."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence

from tracelake.duck import file_pattern, identifier, literal, no_rows
from tracelake.lake.manifest import Table
from tracelake.storage import Store


def select_from(
    store: Store,
    tables: Sequence[Table],
    declared: Mapping[str, str] | None = None,
    locate: Callable[[str], str] | None = None,
) -> str:
    """One query over the same table of several runs. A column that some of them lack is NULL there.

    The `declared` columns come first and in their order, since a union of two runs' tables may go by position.
    """
    columns = dict(declared or {}) | {name: kind for table in reversed(tables) for name, kind in table.columns.items()}
    alike: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for table in tables:
        if table.files:
            alike.setdefault(tuple(table.columns.items()), []).extend(file.path for file in table.files)
    # A `key=value` folder above the lake would be read as a column too.
    by_run = len(tables) > 1 and not locate and "=" not in store.root
    queries = [
        _scan(map(locate or store.address, paths), (name for name, _ in shape), by_run)
        for shape, paths in alike.items()
    ]
    if len(alike) != 1 or [name for name, _ in next(iter(alike))] != list(columns):
        queries.insert(0, no_rows(columns))
    return " UNION ALL BY NAME ".join(queries)


def literal_rows(columns: Mapping[str, str], rows: Iterable[Sequence[object]]) -> str:
    """A query for these rows. They are one text, since thousands of rows would be as many expressions to plan."""
    text = literal(json.dumps(list(rows), ensure_ascii=False))
    cells = (f"cells[{place}]::{kind} AS {identifier(name)}" for place, (name, kind) in enumerate(columns.items(), 1))
    return f"SELECT {', '.join(cells)} FROM unnest({text}::JSON::VARCHAR[][]) AS _(cells)"


def _scan(addresses: Iterable[str], columns: Iterable[str], by_run: bool) -> str:
    files = ", ".join(literal(file_pattern(address)) for address in addresses)
    hive = "true, hive_types = {'run': VARCHAR}" if by_run else "false"
    return f"SELECT {', '.join(map(identifier, columns))} FROM read_parquet([{files}], hive_partitioning = {hive})"
