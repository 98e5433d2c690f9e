"""The CANN tables that the databases of torch_npu, MindSpore, msprof and msMonitor share."""

from collections.abc import Callable, Iterator
from functools import cache

import polars as pl

from tracelake.catalog.schemas import schemas
from tracelake.hccl import group_key
from tracelake.readers.cann.counters import write_database_counters
from tracelake.readers.cann.kernel_csv import counter_column
from tracelake.readers.common.kernels import Written, spool_kernels, write_device_tasks, write_kernels
from tracelake.readers.conversion import Conversion
from tracelake.readers.conversion.spool import Spool
from tracelake.readers.files.csv_file import without_unit
from tracelake.readers.files.database import Database, Field

_ID: dict[str, Field] = {"id": ("globalTaskId", "INTEGER")}
_PLACE = ("connection_id", "start_ns", "stream")
# The database has bytes per second where the text has GB/s.
_GIB = 2**30


def is_in_use(conversion: Conversion) -> bool:
    if has_changes := any(file.stamp.size for file in conversion.dump.files if file.name.endswith(".db-wal")):
        conversion.problems.add("error", "database_in_use")
    return has_changes


def write_facts(conversion: Conversion, database: Database) -> None:
    if database.has("HOST_INFO"):
        [(host_id, host)] = database.rows("SELECT CAST(hostUid AS TEXT), CAST(hostName AS TEXT) FROM HOST_INFO LIMIT 1")
        conversion.rank.facts |= {"host_id": host_id or None, "host": host or None}
    if database.has("NPU_INFO"):
        listed = database.rows("SELECT CAST(id AS INTEGER), CAST(name AS TEXT) FROM NPU_INFO LIMIT 2")
        device, chip = listed[0]
        conversion.rank.note_device(device if len(listed) == 1 else None, trust=0)
        if chip != "UNKNOWN":
            conversion.rank.facts["chip"] = chip


def write_api_calls(conversion: Conversion, database: Database) -> None:
    for calls in database.read("api_calls", "CANN_API"):
        conversion.tables.write("api_calls", calls.with_columns(pl.col("level").replace("hccl", "communication")))


def spool_database_kernels(conversion: Conversion, database: Database) -> Spool:
    """Compute kernels and communication operators. `id` is the former's globalTaskId and the latter's opId."""
    spool = conversion.spool()
    if database.has("COMPUTE_TASK_INFO", "TASK"):
        fields = database.fields("kernels", "COMPUTE_TASK_INFO", "TASK") | _ID
        for rows in database.select(fields, "TASK JOIN COMPUTE_TASK_INFO USING (globalTaskId)"):
            hf32 = [pl.col("hf32") == "YES"] if "hf32" in fields else []
            spool_kernels(conversion, spool, rows.with_columns(*hf32, op_id=pl.lit(None, pl.Int64)), "id", "op_id")
    more: dict[str, Field] = {"op_id": ("opId", "INTEGER"), "communicator": ("groupName", "s")}
    is_placed = database.column("deviceId", "COMMUNICATION_OP") or len(conversion.dump.options.get("devices", ())) < 2
    devices = None if is_placed else _devices_of_launches(database)
    keys: dict[str, str] = {}
    streams = _streams_of_operators(database)
    for rows in database.read("kernels", "COMMUNICATION_OP", **more):
        if devices is not None:
            rows = rows.join(devices, on="connection_id", how="left")
        if streams is not None and "connection_id" in rows.columns:
            rows = rows.join(streams, on=["connection_id", "start_ns"], how="left", maintain_order="left")
        keys |= {name: group_key(name) for name in rows["communicator"].drop_nulls().unique()}
        rows = rows.with_columns(
            core=pl.lit("COMMUNICATION"),
            group_key=pl.col("communicator").replace_strict(keys, default=None, return_dtype=pl.String),
            id=pl.lit(None, pl.Int64),
        )
        spool_kernels(conversion, spool, rows, "id", "op_id")
    if keys:
        names = {"key": [f"communicators.{key}" for key in keys.values()], "value": list(keys)}
        conversion.tables.write("metadata", pl.DataFrame(names))
    return spool


def _streams_of_operators(database: Database) -> pl.DataFrame | None:
    """An operator begins with the first task that its launch put on its main stream."""
    if not database.has("COMMUNICATION_OP", "TASK"):
        return None
    fields = {name: field for name, field in database.fields("device_tasks", "TASK").items() if name in _PLACE}
    first = database.frame(fields, "TASK WHERE startNs IN (SELECT startNs FROM COMMUNICATION_OP)")
    return first.unique(["connection_id", "start_ns"], keep="first") if len(fields) == len(_PLACE) else None


def _devices_of_launches(database: Database) -> pl.DataFrame:
    fields: dict[str, Field] = {"connection_id": ("connectionId", "INTEGER"), "device": ("min(deviceId)", "INTEGER")}
    return database.frame(fields, "TASK GROUP BY connectionId")


def write_device_work(
    conversion: Conversion,
    database: Database,
    spool: Spool,
    enrich: Callable[[pl.DataFrame], pl.DataFrame] = lambda kernels: kernels,
) -> Written:
    """The spooled kernels with their counters, and every other task of the device."""
    counters, owners = (
        _Counters(conversion, database),
        [pl.DataFrame(schema={"op_id": pl.Int64, "kernel_id": pl.Int64})],
    )

    def complete(kernels: pl.DataFrame) -> pl.DataFrame:
        owners.append(kernels.select("op_id", "kernel_id").drop_nulls())
        return enrich(counters.added_to(kernels))

    written = write_kernels(conversion, spool, complete)
    if database.has("COMMUNICATION_TASK_INFO", "TASK"):
        fields = database.fields("communication_tasks", "COMMUNICATION_TASK_INFO", "TASK") | {
            "op_id": ("opId", "INTEGER")
        }
        owner = pl.concat(owners).unique("op_id")
        for tasks in database.select(fields, "COMMUNICATION_TASK_INFO JOIN TASK USING (globalTaskId)"):
            # Level 0 lists the tasks and says nothing of them.
            conversion.tables.write("communication_tasks", tasks.drop_nulls("name").join(owner, on="op_id", how="left"))
    for tasks in _other_tasks(database):
        write_device_tasks(conversion, tasks, written)
    _write_marks(conversion, database)
    write_database_counters(conversion, database)
    return written


def write_sampled_memory(conversion: Conversion, database: Database) -> None:
    for samples in database.read("memory_samples", "NPU_MODULE_MEM"):
        conversion.tables.write("memory_samples", samples.with_columns(is_module=True))
    if database.has("NPU_MEM"):
        fields: dict[str, Field] = {"time_ns": ("timestampNs", "INTEGER"), "reserved_bytes": ("hbm + ddr", "INTEGER")}
        for samples in database.select(fields | {"type": ("type", "s")} | database.device_field("NPU_MEM"), "NPU_MEM"):
            process = samples.filter(type="app").with_columns(component=pl.lit("APP"), is_module=False)
            conversion.tables.write("memory_samples", process)


def _other_tasks(database: Database) -> Iterator[pl.DataFrame]:
    if not database.has("TASK"):
        return
    copies = ["MEMCPY_INFO"] if database.has("MEMCPY_INFO") else []
    listed = [table for table in ("COMPUTE_TASK_INFO", "COMMUNICATION_TASK_INFO") if database.has(table)]
    joins = "".join(f" LEFT JOIN {table} USING (globalTaskId)" for table in copies)
    conditions = "".join(f" AND globalTaskId NOT IN (SELECT globalTaskId FROM {table})" for table in listed)
    for tasks in database.select(database.fields("device_tasks", "TASK", *copies), f"TASK{joins} WHERE 1{conditions}"):
        yield tasks.filter(pl.col("name").str.to_lowercase().ne_missing("mstx"))


def _write_marks(conversion: Conversion, database: Database) -> None:
    if not database.has("MSTX_EVENTS"):
        return
    fields: dict[str, Field] = {
        "connection_id": ("connectionId", "INTEGER"),
        "device_start_ns": ("min(startNs)", "INTEGER"),
        "device_duration_ns": ("max(endNs) - min(startNs)", "INTEGER"),
    }
    tied = "TASK WHERE connectionId IN (SELECT connectionId FROM MSTX_EVENTS) AND connectionId NOT IN (-1, 4294967295)"
    device = database.frame(fields, f"{tied} GROUP BY connectionId") if database.has("TASK") else None
    for marks in database.read("marks", "MSTX_EVENTS", connection_id=fields["connection_id"]):
        marks = marks if device is None else marks.join(device, on="connection_id", how="left")
        conversion.tables.write("marks", marks)


class _Counters:
    """TASK_PMU_INFO has a row per kernel and counter, and is the largest table by far."""

    def __init__(self, conversion: Conversion, database: Database) -> None:
        self._rows = conversion.spool()
        self._names: dict[int, str] = {}
        if not database.has("TASK_PMU_INFO"):
            return
        # Times follow from ratios, and vector cores have no mac or mte1 pipe.
        texts = database.strings.filter(pl.col("text").str.contains(r"^\w+_time$|^aiv_(mac|mte1)_ratio$")).rows()
        unwanted = ",".join(str(number) for number, text in texts if text not in _columns())
        fields = _ID | {"name": ("name", "INTEGER"), "value": ("value", "REAL")}
        for rows in database.select(fields, f"TASK_PMU_INFO WHERE name NOT IN ({unwanted})"):
            self._rows.add(rows)
            named = database.strings.filter(pl.col("id").is_in(rows["name"].unique().implode()))
            self._names |= dict(named.drop_nulls().rows())

    def added_to(self, kernels: pl.DataFrame) -> pl.DataFrame:
        ids = kernels["id"].drop_nulls()
        if not self._names or ids.is_empty():
            return kernels
        rows = self._rows.where(pl.col("id").is_between(ids.min(), ids.max()))
        wide = rows.pivot("name", index="id", values="value", aggregate_function="first")
        values = kernels.select("id").join(wide, on="id", how="left", maintain_order="left")
        columns: dict[str, pl.Series] = {}
        for number, name in self._names.items():
            if str(number) in values.columns:
                column, value = _columns().get(name) or counter_column(name), values[str(number)]
                value = value / _GIB if "_bw" in name else value.round() if column.endswith("_ns") else value
                columns[column] = columns[column].fill_null(value) if column in columns else value
        return kernels.with_columns(**columns)


@cache
def _columns() -> dict[str, str]:
    """The column of `kernels` for each counter that has one."""
    counters = (column for column in schemas()["kernels"].columns if column.name.startswith(("aic_", "aiv_")))
    return {without_unit(spelling): column.name for column in counters for spelling in column.csv}
