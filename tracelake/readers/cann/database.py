"""The CANN tables that the databases of torch_npu, MindSpore, msprof and msMonitor share."""

from collections.abc import Callable, Iterator

import polars as pl

from tracelake.hccl import group_key
from tracelake.readers.cann.counters import write_database_counters
from tracelake.readers.cann.task_runs import Counters, audit, tasks_with
from tracelake.readers.common.kernels import Written, spool_kernels, write_device_tasks, write_kernels
from tracelake.readers.common.task_kinds import CARRIER, core_of
from tracelake.readers.conversion import Conversion
from tracelake.readers.conversion.spool import Spool
from tracelake.readers.files.database import Database, Field

_PLACE = ("connection_id", "start_ns", "stream")
# Tasks that HCCL runs for an operator. The text files leave them out too.
_HELPERS = ["COMMUNICATION", "HCCL", "HCCL_AI_CPU", "WRITE_BACK", "INVALID"]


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
    """Compute kernels and communication operators. `id` is the run of the former, and `op_id` the latter's opId."""
    spool = conversion.spool()
    if database.has("COMPUTE_TASK_INFO", "TASK"):
        _spool_compute(conversion, database, spool)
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


def _spool_compute(conversion: Conversion, database: Database, spool: Spool) -> None:
    source, run = tasks_with(database, "COMPUTE_TASK_INFO")
    fields = {"core": ("NULL", "TEXT"), "name": ("NULL", "TEXT")} | database.fields(
        "kernels", "COMPUTE_TASK_INFO", "TASK"
    )
    fields |= {"id": run, "op_id": ("NULL", "INTEGER"), "kind": (database.column("taskType", "TASK") or "NULL", "s")}
    name, core = pl.col("name"), pl.col("core")
    is_helper = (core.is_in(_HELPERS) | name.str.starts_with("hcom_")) & ~name.str.contains(CARRIER)
    # Level 0 names no core, but the kind of the task does.
    of_task = pl.when(~name.str.starts_with("hcom_").fill_null(False)).then(core_of(pl.col("kind")))
    has_operators = database.has("COMMUNICATION_OP")
    read = 0
    for rows in database.select(fields, source):
        read += rows.height
        rows = rows.filter(~is_helper.fill_null(False)) if has_operators else rows
        hf32 = [pl.col("hf32") == "YES"] if "hf32" in fields else []
        spool_kernels(conversion, spool, rows.with_columns(*hf32, core.fill_null(of_task)), "id", "op_id")
    audit(conversion, database, "COMPUTE_TASK_INFO", read)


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
    counters = Counters(conversion, database)
    owners = [pl.DataFrame(schema={"op_id": pl.Int64, "kernel_id": pl.Int64})]

    def complete(kernels: pl.DataFrame) -> pl.DataFrame:
        owners.append(kernels.select("op_id", "kernel_id").drop_nulls())
        return enrich(counters.added_to(kernels))

    written = write_kernels(conversion, spool, complete)
    if database.has("COMMUNICATION_TASK_INFO", "TASK"):
        fields = database.fields("communication_tasks", "COMMUNICATION_TASK_INFO", "TASK") | {
            "op_id": ("opId", "INTEGER")
        }
        owner, read = pl.concat(owners).unique("op_id"), 0
        for tasks in database.select(fields, tasks_with(database, "COMMUNICATION_TASK_INFO")[0]):
            read += tasks.height
            # Level 0 lists the tasks and says nothing of them.
            conversion.tables.write("communication_tasks", tasks.drop_nulls("name").join(owner, on="op_id", how="left"))
        audit(conversion, database, "COMMUNICATION_TASK_INFO", read)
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
    source = tasks_with(database, "MEMCPY_INFO", "LEFT JOIN")[0] if copies else "TASK"
    conditions = "".join(f" AND globalTaskId NOT IN (SELECT globalTaskId FROM {table})" for table in listed)
    for tasks in database.select(database.fields("device_tasks", "TASK", *copies), f"{source} WHERE 1{conditions}"):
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
