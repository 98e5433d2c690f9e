"""msMonitor's database, as the records that its JSON Lines would hold, from where the last run stopped."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from tracelake.readers.files.database import Database, Field
from tracelake.readers.files.values import NO_ID, identifier

_MARKER_IDS = 4_000_000_000
_SPAN: dict[str, Field] = {
    "start_ns": ("startNs", "INTEGER"),
    "end_ns": ("coalesce(endNs, startNs)", "INTEGER"),
    "connection_id": ("connectionId", "INTEGER"),
}
_ON_DEVICE: dict[str, Field] = {"device": ("deviceId", "INTEGER"), "stream": ("streamId", "INTEGER")}
_THREAD: dict[str, Field] = {"thread": (f"globalTid & {NO_ID}", "INTEGER")}
_TABLES = ("COMPUTE_TASK_INFO", "TASK", "COMMUNICATION_OP", "CANN_API", "MSTX_EVENTS")
_API_KINDS = {"acl": "aclapi", "runtime": "runtimeapi"}

# For each table: the last row read, the number of rows up to it, and the start of the first.
Place = dict[str, Any]


def can_resume(database: Database, place: Place) -> bool:
    return all(place.get(table) == _rows_to(database, table, place[table][0]) for table in _TABLES if table in place)


class Rows:
    """The records after `place`. Once they are all taken, `place` is the one reached, unless names are yet to come."""

    def __init__(self, database: Database, place: Place) -> None:
        self._database, self.place, self._has_names = database, place, True

    def records(self) -> Iterator[pl.DataFrame]:
        def kind(name: str) -> pl.Expr:
            return pl.lit(name).alias("kind")

        if self._database.has("TASK"):
            kernel: dict[str, Field] = {"name": ("name", "s"), "type": ("TASK.taskType", "s"), **_ON_DEVICE}
            yield from self._copy(
                "COMPUTE_TASK_INFO", kernel, kind("kernel"), source="COMPUTE_TASK_INFO JOIN TASK USING (globalTaskId)"
            )
        marker = kind("marker"), pl.col("connection_id") % _MARKER_IDS
        is_marker = "taskType IN (SELECT id FROM STRING_IDS WHERE lower(value) = 'mstx')"
        yield from self._copy("TASK", _ON_DEVICE, *marker, pl.lit("device").alias("type"), condition=is_marker)
        mark: dict[str, Field] = {"name": ("message", "s"), "domain": ("domainId", "s"), **_THREAD}
        yield from self._copy("MSTX_EVENTS", mark, *marker, pl.lit("host").alias("type"))
        collective: dict[str, Field] = {
            "name": ("opType", "s"),
            "domain": ("groupName", "s"),
            "data_type": ("dataType", "ENUM_HCCL_DATA_TYPE"),
            "element_count": ("count", "INTEGER"),
            "algorithm": ("algType", "s"),
            **self._database.device_field("COMMUNICATION_OP"),
        }
        yield from self._copy("COMMUNICATION_OP", collective, kind("communication"))
        call: dict[str, Field] = {"name": ("name", "s"), "kind": ("type", "ENUM_API_TYPE"), **_THREAD}
        yield from self._copy("CANN_API", call, pl.col("kind").replace_strict(_API_KINDS, default="api"))
        if self._has_names:
            self.place = {
                table: _rows_to(self._database, table, 2**62) for table in _TABLES if self._database.has(table)
            }

    def _copy(
        self, table: str, fields: dict[str, Field], *columns: pl.Expr, source: str = "", condition: str = "1"
    ) -> Iterator[pl.DataFrame]:
        last = int(self.place[table][0]) if table in self.place else -1
        query = f"{source or table} WHERE {table}.rowid > {last} AND {condition}"
        for rows in self._database.select(_SPAN | fields, query) if self._database.has(table) else ():
            self._has_names &= "name" not in fields or not rows["name"].has_nulls()
            yield rows.with_columns(*(identifier(pl.col(name)) for name in _ON_DEVICE if name in fields), *columns)


def _rows_to(database: Database, table: str, last: int) -> list[Any]:
    if not database.has(table):
        return []
    first = "NULL" if table == "COMPUTE_TASK_INFO" else f"(SELECT CAST(startNs AS INTEGER) FROM {table} LIMIT 1)"
    return list(database.rows(f"SELECT max(rowid), count(*), {first} FROM {table} WHERE rowid <= {int(last)}")[0])
