"""msMonitor's database, as the records that its JSON Lines would hold, from where the last run stopped."""

from typing import Any

import polars as pl

from tracelake.readers.conversion import Conversion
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


def read_rows(conversion: Conversion, database: Database, place: Place | None) -> Place | None:
    """Writes the records after `place`. Gives the place reached, unless names are still to be written."""
    has_names = True

    def copy(table: str, fields: dict[str, Field], *columns: pl.Expr, source: str = "", condition: str = "1") -> None:
        nonlocal has_names
        if database.has(table):
            last = int(place[table][0]) if place and table in place else -1
            query = f"{source or table} WHERE {table}.rowid > {last} AND {condition}"
            for rows in database.select(_SPAN | fields, query):
                has_names &= "name" not in fields or not rows["name"].has_nulls()
                ids = (identifier(pl.col(name)) for name in _ON_DEVICE if name in fields)
                conversion.tables.write("monitor_records", rows.with_columns(*ids, *columns))

    def kind(name: str) -> pl.Expr:
        return pl.lit(name).alias("kind")

    if database.has("TASK"):
        kernel: dict[str, Field] = {"name": ("name", "s"), "type": ("TASK.taskType", "s"), **_ON_DEVICE}
        copy("COMPUTE_TASK_INFO", kernel, kind("kernel"), source="COMPUTE_TASK_INFO JOIN TASK USING (globalTaskId)")
    marker = kind("marker"), pl.col("connection_id") % _MARKER_IDS
    is_marker = "taskType IN (SELECT id FROM STRING_IDS WHERE lower(value) = 'mstx')"
    copy("TASK", _ON_DEVICE, *marker, pl.lit("device").alias("type"), condition=is_marker)
    mark: dict[str, Field] = {"name": ("message", "s"), "domain": ("domainId", "s"), **_THREAD}
    copy("MSTX_EVENTS", mark, *marker, pl.lit("host").alias("type"))
    collective: dict[str, Field] = {
        "name": ("opType", "s"),
        "domain": ("groupName", "s"),
        "data_type": ("dataType", "ENUM_HCCL_DATA_TYPE"),
        "element_count": ("count", "INTEGER"),
        "algorithm": ("algType", "s"),
        **database.device_field("COMMUNICATION_OP"),
    }
    copy("COMMUNICATION_OP", collective, kind("communication"))
    call: dict[str, Field] = {"name": ("name", "s"), "kind": ("type", "ENUM_API_TYPE"), **_THREAD}
    copy("CANN_API", call, pl.col("kind").replace_strict(_API_KINDS, default="api"))
    return {table: _rows_to(database, table, 2**62) for table in _TABLES if database.has(table)} if has_names else None


def _rows_to(database: Database, table: str, last: int) -> list[Any]:
    if not database.has(table):
        return []
    first = "NULL" if table == "COMPUTE_TASK_INFO" else f"(SELECT CAST(startNs AS INTEGER) FROM {table} LIMIT 1)"
    return list(database.rows(f"SELECT max(rowid), count(*), {first} FROM {table} WHERE rowid <= {int(last)}")[0])
