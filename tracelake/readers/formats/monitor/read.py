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
from tracelake.readers.formats.monitor import database, lines
from tracelake.readers.formats.monitor.history import History

# A job that begins again counts its ids from the start. Each of its lives gets a range of its own.
_IDS_A_LIFE = 2**40
_LEVELS = {"api": "node", "nodeapi": "node", "aclapi": "acl", "runtimeapi": "runtime"}
_STEP = r"(?i)^(?:profiler|train(?:ing)?[ _]?)?(?:step|iter(?:ation)?)[ _#:=-]*(\d{1,15})$"
_KIND, _NAME = pl.col("kind"), pl.col("name")


def read(conversion: Conversion) -> None:
    history, is_database = History(conversion), bool(conversion.files.find(r"[^/]*\.db"))
    conversion.rank.facts["format"] = "monitor-db" if is_database else "monitor-jsonl"
    before = dict(history.state.places)
    for name in conversion.files.names[:1] if is_database else reversed(conversion.files.names):
        with conversion.reading(name):
            (_read_database if is_database else _read_lines)(conversion, name, history)
    if conversion.problems.has_counted("rows_without_value"):
        # Errors are not stored with the records, so a stretch that has some is read again.
        history.state.places = before
    state = history.close()
    if conversion.tables["monitor_records"].rows:
        _write_tables(conversion, history.state.restarts)
        conversion.problems.add("warning", "monitor_gaps")
    if history.state.restarts:
        conversion.problems.add("warning", "monitor_restarted", count=len(history.state.restarts))
    write_metadata(conversion, {"parallel_group_info": _groups(history.state.groups), **state})


def _read_lines(conversion: Conversion, name: str, history: History) -> None:
    path, place = conversion.as_utf8(conversion.files.path(name)), history.state.places.get(name)
    is_rewritten = place is not None and not lines.can_resume(path, place)
    reading = lines.Lines(conversion, path, None if is_rewritten else place)
    # A file that rotation renamed begins anew too, and the job goes on.
    is_rotated = any(other.startswith(name) and other != name for other in conversion.files.names)
    history.add(reading.records(history.state.groups), is_rewritten=is_rewritten and not is_rotated)
    history.state.places[name] = reading.place


def _read_database(conversion: Conversion, name: str, history: History) -> None:
    with Database(conversion.files.path(name)) as file:
        is_in_use(conversion)
        write_facts(conversion, file)
        place = history.state.places.get(name, {})
        is_rewritten = not database.can_resume(file, place)
        reading = database.Rows(file, {} if is_rewritten else place)
        history.add(reading.records(), is_rewritten=is_rewritten)
        history.state.places[name] = reading.place
        query = "SELECT CAST(value AS TEXT) FROM META_DATA WHERE name = 'parallel_group_info'"
        history.state.groups += [
            json.dumps({"value": text}) for (text,) in (file.rows(query) if file.has("META_DATA") else ())
        ]


def _groups(descriptions: list[str]) -> dict[str, Any]:
    groups: dict[str, Any] = {}
    for line in descriptions:
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            value = json.loads(line)["value"]
            groups |= json.loads(value) if isinstance(value, str) else value
    return groups


def _write_tables(conversion: Conversion, restarts: list[int]) -> None:
    records, spool = conversion.tables["monitor_records"], conversion.spool()

    def of_kind(rows: pl.DataFrame, *kinds: str) -> pl.DataFrame:
        life, number = (
            pl.sum_horizontal(0, *(pl.col("start_ns") >= time for time in restarts)).cast(pl.Int64),
            pl.col("connection_id"),
        )
        return rows.filter(_KIND.is_in(kinds)).with_columns(
            number + life * _IDS_A_LIFE * (number > 0), life=life, duration_ns=pl.col("end_ns") - pl.col("start_ns")
        )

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
    on_device = markers.filter(type="device").unique(["life", "connection_id"], keep="first")
    on_device = on_device.select(
        "life", "connection_id", "name", device_start_ns="start_ns", device_duration_ns="duration_ns"
    )
    marks = markers.filter(type="host").join(
        on_device, on=["life", "connection_id"], how="full", coalesce=True, suffix="_device"
    )
    marks = marks.with_columns(
        _NAME.fill_null(pl.col("name_device")), pl.col("start_ns").fill_null(pl.col("device_start_ns"))
    ).sort("start_ns")
    conversion.tables.write("marks", marks)
    steps = marks.with_columns(step=_NAME.str.extract(_STEP).cast(pl.Int64)).drop_nulls("step")
    # A step that is done again after a restart counts as it was done last.
    steps = steps.filter(pl.col("life") == pl.col("life").max().over("step"))
    steps = steps.unique("step", keep="first", maintain_order=True)
    # A step that is marked by an instant lasts until the next.
    until_next = (pl.col("start_ns").shift(-1) - 1).fill_null(
        conversion.tables["monitor_records"].gather(lambda rows: rows.select(pl.col("end_ns").max()))["end_ns"].max()
    )
    end = pl.when(pl.col("duration_ns") > 0).then("end_ns").otherwise(until_next)
    conversion.tables.write("steps", steps.with_columns(end_ns=end))
    device_end = pl.col("device_start_ns") + pl.col("device_duration_ns")
    return steps.filter(pl.col("device_duration_ns") > 0).select("step", start_ns="device_start_ns", end_ns=device_end)
