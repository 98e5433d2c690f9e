"""Queries that open only the files of a few ranks."""

from collections.abc import Collection, Iterator

import pyarrow as pa
from msgspec.structs import replace

from tracelake.guard import tokens
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Table, Version
from tracelake.lake.query import Session

# Several requests may run at once. A query that cannot spill is tried again with the whole budget.
_FIRST_MEMORY = "200MB"


class RankSession(Session):
    """Its ingested tables hold those ranks alone, if any are given. Derived tables stay whole."""

    def __init__(self, lake: Lake, version: Version, ranks: Collection[int] = ()) -> None:
        super().__init__(lake, {version.run: version.number})
        self.connection.execute(f"SET memory_limit = '{_FIRST_MEMORY}'")
        tables = {name: _of_ranks(table, ranks) for name, table in version.tables.items()}
        self.versions = [replace(version, tables=tables)]

    def batches(self, query: str, rows: int) -> Iterator[pa.RecordBatch]:
        """Of one of the server's own queries, on stored tables."""
        with self._explained(query):
            self.provide_named([token for _, token in tokens(query)], is_thorough=False)
            yield from self.connection.sql(query).to_arrow_reader(rows)


def _of_ranks(table: Table, ranks: Collection[int]) -> Table:
    if not ranks or not table.is_ingested:
        return table
    return replace(table, pieces=tuple(piece for piece in table.pieces if piece.rank is None or piece.rank in ranks))
