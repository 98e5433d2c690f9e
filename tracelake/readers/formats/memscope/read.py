"""An msMemScope dump as `memory_events`."""

from collections.abc import Iterator

import polars as pl
from polars import col

from tracelake.errors import InputError
from tracelake.readers.conversion import Conversion
from tracelake.readers.conversion.clock import EPOCH_FLOOR_NS
from tracelake.readers.files.csv_table import open_csv
from tracelake.readers.files.database import Database
from tracelake.readers.files.headers import header_key, without_unit
from tracelake.readers.files.values import identifier, known
from tracelake.readers.formats.memscope.sequence import SEQUENCE_COLUMNS, in_sequence

_HEADERS = {
    "event_id": "ID",
    "event": "Event",
    "type": "Event Type",
    "name": "Name",
    "time_ns": "Timestamp(ns)",
    "process": "Process Id",
    "thread": "Thread Id",
    "device": "Device Id",
    "address": "Ptr",
    "attributes": "Attr",
    "python_stack": "Call Stack(Python)",
    "c_stack": "Call Stack(C)",
}
_REQUIRED = ("event", "type", "time_ns", "attributes")
_TABLES = ("MEMSCOPE_DUMP", "LEAKS_DUMP")
# The CANN modules that the older form gives by number.
_MODULES = {"3": "HCCL", "7": "RUNTIME", "33": "APP", "45": "GE"}


def read(conversion: Conversion) -> None:
    events = conversion.spool()
    for name in conversion.files.names:
        is_database = name.lower().endswith(".db")
        conversion.rank.facts["format"] = "memscope-db" if is_database else "memscope-csv"
        with conversion.reading(name):
            for cells in (_database_cells if is_database else _csv_cells)(conversion, name):
                events.add(_events(conversion, cells))
    if not events.rows:
        return
    # A block's events are written together when it ends, so their order is known only once all are read.
    sequence = in_sequence(conversion, events.gather(lambda rows: rows.select(SEQUENCE_COLUMNS)))
    done = 0
    for rows in events.chunks():
        conversion.tables.write("memory_events", rows.hstack(sequence.slice(done, rows.height)))
        done += rows.height
    devices = events.gather(lambda rows: rows.select(col("device").drop_nulls().unique()))["device"].unique()
    if len(devices) == 1:
        conversion.rank.note_device(devices[0], trust=0)


def _csv_cells(conversion: Conversion, name: str) -> Iterator[pl.DataFrame]:
    file = open_csv(conversion, name, list(_HEADERS.values()))
    keys = {without_unit(key): key for key in file.columns}
    found = {column: keys.get(without_unit(header_key(header))) for column, header in _HEADERS.items()}
    _check_columns(found)
    for cells in file.blocks():
        yield cells.select(**{column: col(key) if key else pl.lit(None, pl.String) for column, key in found.items()})


def _database_cells(conversion: Conversion, name: str) -> Iterator[pl.DataFrame]:
    with Database(conversion.files.path(name)) as database:
        if not (table := next((table for table in _TABLES if table in database.tables), None)):
            raise InputError("it has no table memscope_dump")
        held = {header_key(column) for _, column, *_ in database.rows(f"PRAGMA table_info({table})")}
        found = {column: header if header_key(header) in held else None for column, header in _HEADERS.items()}
        _check_columns(found)
        fields = {column: (f'"{header}"' if header else "NULL", "TEXT") for column, header in found.items()}
        for cells in database.select(fields, table):
            yield cells.select(known(col(column).str.strip_chars()).alias(column) for column in fields)


def _check_columns(found: dict[str, str | None]) -> None:
    if lacking := [_HEADERS[column] for column in _REQUIRED if not found[column]]:
        raise InputError(f"it has no column {' or '.join(lacking)}")


def _attribute(key: str, value: str = r"-?\d+") -> pl.Expr:
    """From `,key:value,key:value}`, to which a CSV's text and the database's JSON are both reduced."""
    # A pattern that starts with plain text is searched for several times faster.
    return col("listed").str.extract(rf",{key}: ?({value})")


def _integer(text: pl.Expr) -> pl.Expr:
    # A program that saved the file again may have added ".0".
    return text.str.strip_suffix(".0").cast(pl.Int64, strict=False)


def _events(conversion: Conversion, cells: pl.DataFrame) -> pl.DataFrame:
    event, kind = col("event").str.to_uppercase(), col("type").str.to_uppercase()
    is_host = col("device").str.to_lowercase().is_in(["host", "cpu"]) | kind.str.starts_with("HOST")
    module = "CANN@" + _attribute("MID").replace(_MODULES)
    listed = col("attributes").str.replace_many(['"', ", ", "{"], ["", ",", ","])
    rows = (
        cells.with_columns(listed=listed)
        .with_columns(
            _integer(col("event_id", "time_ns", "process", "thread")),
            event=event,
            type=kind,
            name=col("name").str.strip_chars('"'),
            device=pl.when(~is_host).then(identifier(_integer(col("device")))),
            is_host=is_host.fill_null(False),
            allocation_id=_integer(_attribute("allocation_id")),
            address=pl.coalesce("address", _attribute("addr", r"\w+")).str.to_lowercase(),
            # The older form gives a pool's frees a negative size.
            bytes=_integer(_attribute("size")).abs(),
            pool_allocated_bytes=_integer(_attribute("used")),
            pool_reserved_bytes=_integer(_attribute("total")),
            owner=pl.coalesce(_attribute("owner", "[^,}]+"), module),
            attributes=pl.when(event.is_in(["SNAPSHOT", "OOM_DETAIL"])).then("attributes"),
        )
        .drop("listed")
    )
    conversion.problems.count(
        "warning", "cells_not_numbers", rows["time_ns"].null_count() - cells["time_ns"].null_count(), "Timestamp"
    )
    is_whole = col("event").is_not_null() & ((col("event") != "MALLOC") | col("bytes").is_not_null())
    whole = rows.filter(is_whole)
    conversion.problems.count("error", "rows_without_value", rows.height - whole.height, "event or size")
    is_microseconds = col("time_ns").is_between(EPOCH_FLOOR_NS // 1000, EPOCH_FLOOR_NS // 20)
    if whole.select(is_microseconds.any()).item():
        conversion.problems.add("warning", "memory_microseconds")
    return whole.with_columns(time_ns=col("time_ns") * pl.when(is_microseconds).then(1000).otherwise(1))
