"""One monitored process. New records join those read before, and the usual tables are made from them all."""

import json
from contextlib import suppress
from typing import Any

import polars as pl

from tracelake.hccl import group_key
from tracelake.readers.cann.database import is_in_use, write_facts
from tracelake.readers.common.kernels import spool_kernels, with_issues, write_kernels
from tracelake.readers.common.metadata import write_metadata
from tracelake.readers.common.steps import step_of_launch, step_of_start
from tracelake.readers.common.task_kinds import TASK_CORES, collective_type
from tracelake.readers.conversion import Conversion
from tracelake.readers.files.database import Database
from tracelake.readers.formats.monitor import MONITOR, database, lines

# In `metadata`: how far each file was read.
_PLACES = "monitor.read_to"
_LEVELS = {"api": "node", "nodeapi": "node", "aclapi": "acl", "runtimeapi": "runtime"}
_STEP = r"(?i)^(?:profiler|train(?:ing)?[ _]?)?(?:step|iter(?:ation)?)[ _#:=-]*(\d{1,15})$"
_KIND, _NAME = pl.col("kind"), pl.col("name")


def read(conversion: Conversion) -> None:
    state = _earlier_state(conversion)
    is_database = bool(conversion.files.find(r"[^/]*\.db"))
    conversion.rank.facts["format"] = "monitor-db" if is_database else "monitor-jsonl"
    state = _read_database(conversion, state) if is_database else _read_lines(conversion, state)
    if conversion.tables["monitor_records"].rows:
        _write_tables(conversion)
        conversion.problems.add("warning", "monitor_gaps")
    # Errors are not stored with the records, so a file that has some is read again.
    is_resumable = state["places"] and not conversion.problems.has_counted("rows_without_value")
    places = {_PLACES: json.dumps(state | {"version": MONITOR.version})} if is_resumable else {}
    write_metadata(conversion, {"parallel_group_info": _groups(state["groups"]), **places})


def _earlier_state(conversion: Conversion) -> dict[str, Any]:
    if {"metadata", "monitor_records"} <= conversion.earlier.keys():
        for text in pl.concat(conversion.earlier["metadata"]()).filter(key=_PLACES)["value"]:
            if (state := json.loads(text))["version"] == MONITOR.version:
                return dict(state)
    return {"places": {}, "groups": []}


def _resume(conversion: Conversion) -> None:
    for records in conversion.earlier["monitor_records"]():
        conversion.tables["monitor_records"].add(conversion.tables.conform("monitor_records", records))


def _read_lines(conversion: Conversion, state: dict[str, Any]) -> dict[str, Any]:
    places = state["places"]
    if places and all(
        lines.can_resume(conversion.files.path(name), places[name]) for name in conversion.files.names if name in places
    ):
        _resume(conversion)
    else:
        state = {"places": {}, "groups": []}
    is_whole = True
    for name in conversion.files.names:
        with conversion.reading(name) as attempt:
            state["places"][name] = lines.read_lines(conversion, name, state["places"].get(name), state["groups"])
        is_whole &= attempt.succeeded
    return state if is_whole else state | {"places": {}}


def _read_database(conversion: Conversion, state: dict[str, Any]) -> dict[str, Any]:
    name, groups, reached = conversion.files.names[0], [], None
    with conversion.reading(name) as attempt, Database(conversion.files.path(name)) as file:
        is_in_use(conversion)
        place = state["places"].get(name)
        if place and database.can_resume(file, place):
            _resume(conversion)
        else:
            place = None
        write_facts(conversion, file)
        reached = database.read_rows(conversion, file, place)
        query = "SELECT CAST(value AS TEXT) FROM META_DATA WHERE name = 'parallel_group_info'"
        groups = [json.dumps({"value": text}) for (text,) in (file.rows(query) if file.has("META_DATA") else ())]
    if not attempt.succeeded:
        conversion.tables.discard("monitor_records")
    return {"places": {name: reached} if reached and attempt.succeeded else {}, "groups": groups}


def _groups(descriptions: list[str]) -> dict[str, Any]:
    groups: dict[str, Any] = {}
    for line in descriptions:
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            value = json.loads(line)["value"]
            groups |= json.loads(value) if isinstance(value, str) else value
    return groups


def _write_tables(conversion: Conversion) -> None:
    records, spool = conversion.tables["monitor_records"], conversion.spool()

    def of_kind(rows: pl.DataFrame, *kinds: str) -> pl.DataFrame:
        return rows.filter(_KIND.is_in(kinds)).with_columns(duration_ns=pl.col("end_ns") - pl.col("start_ns"))

    for rows in records.chunks():
        conversion.tables.write("api_calls", of_kind(rows, *_LEVELS).with_columns(level=_KIND.replace(_LEVELS)))
        spool_kernels(conversion, spool, of_kind(rows, "kernel").with_columns(core=pl.col("type").replace(TASK_CORES)))
    spool_kernels(conversion, spool, _numbered(records.gather(lambda rows: of_kind(rows, "communication"))))
    windows = _write_marks(conversion, records.gather(lambda rows: of_kind(rows, "marker")))
    calls = conversion.tables["api_calls"].gather(lambda rows: rows.select("connection_id", "start_ns"))
    launches = calls.filter(pl.col("connection_id") > 0).group_by("connection_id").min()

    def enrich(kernels: pl.DataFrame) -> pl.DataFrame:
        found = kernels.select("connection_id").join(launches, on="connection_id", how="left", maintain_order="left")
        step = step_of_launch(conversion, found["start_ns"]).fill_null(step_of_start(windows, kernels["start_ns"]))
        if launches.is_empty() and windows.is_empty():
            step = step_of_launch(conversion, kernels["start_ns"])
        return kernels.with_columns(step)

    written = write_kernels(conversion, spool, enrich)
    for rows in records.chunks():
        copies = of_kind(rows, "memcpy", "memset").with_columns(name=_KIND.str.to_uppercase(), direction="type")
        conversion.tables.write("device_tasks", with_issues(copies, written.issues))


def _numbered(collectives: pl.DataFrame) -> pl.DataFrame:
    """Names as the profiler gives them: with the end of the group's key, and a count within the group."""
    keys = {name: group_key(name) for name in collectives["domain"].drop_nulls().unique()}
    key = pl.col("domain").replace_strict(keys, default=None, return_dtype=pl.String)
    numbered = pl.format("{}_{}_{}_1", _NAME, key.str.tail(3), pl.int_range(pl.len()).over("domain"))
    return collectives.sort("start_ns").with_columns(
        name=pl.when(_NAME.str.contains(r"_\d+_\d+")).then(_NAME).otherwise(numbered).fill_null(_NAME),
        op_type=collective_type(_NAME).fill_null(_NAME),
        core=pl.lit("COMMUNICATION"),
        group_key=key,
    )


def _write_marks(conversion: Conversion, markers: pl.DataFrame) -> pl.DataFrame:
    """A range tied to a stream is recorded twice under one id. Gives the steps as the device saw them."""
    on_device = markers.filter(type="device").unique("connection_id", keep="first")
    on_device = on_device.select("connection_id", "name", device_start_ns="start_ns", device_duration_ns="duration_ns")
    marks = markers.filter(type="host").join(on_device, on="connection_id", how="full", suffix="_device")
    marks = marks.with_columns(
        _NAME.fill_null(pl.col("name_device")), pl.col("start_ns").fill_null(pl.col("device_start_ns"))
    ).sort("start_ns")
    conversion.tables.write("marks", marks)
    steps = marks.with_columns(step=_NAME.str.extract(_STEP).cast(pl.Int64)).drop_nulls("step")
    steps = steps.unique("step", keep="first", maintain_order=True)
    # A step that is marked by an instant lasts until the next.
    until_next = (pl.col("start_ns").shift(-1) - 1).fill_null(
        conversion.tables["monitor_records"].gather(lambda rows: rows.select(pl.col("end_ns").max()))["end_ns"].max()
    )
    end = pl.when(pl.col("duration_ns") > 0).then("end_ns").otherwise(until_next)
    conversion.tables.write("steps", steps.with_columns(end_ns=end))
    device_end = pl.col("device_start_ns") + pl.col("device_duration_ns")
    return steps.filter(pl.col("device_duration_ns") > 0).select("step", start_ns="device_start_ns", end_ns=device_end)
