"""A capture as torch_npu's SQLite files."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import adbc_driver_sqlite.dbapi as adbc
import polars as pl
from polars import col, lit

from tracelake.simulation import device, host, network
from tracelake.simulation.capture import COMPUTE_STREAM, NONE, Recording

_NOT_GIVEN = {"N/A": 65534, "INVALID_TYPE": 65535}
_ENUMS = {
    "ENUM_API_TYPE": {"runtime": 5000, "communication": 5500, "node": 10000, "model": 15000, "acl": 20000}
    | {"op": 50001, "queue": 50002, "trace": 50003, "mstx": 50004},
    "ENUM_HCCL_DATA_TYPE": {"INT8": 0, "INT32": 2, "FP16": 3, "FP32": 4, "INT64": 5, "BFP16": 11} | _NOT_GIVEN,
    "ENUM_HCCL_LINK_TYPE": {"ON_CHIP": 0, "HCCS": 1, "PCIE": 2, "ROCE": 3, "SIO": 4} | _NOT_GIVEN,
    "ENUM_HCCL_RDMA_TYPE": {"RDMA_SEND_NOTIFY": 0, "RDMA_SEND_PAYLOAD": 1} | _NOT_GIVEN,
    "ENUM_HCCL_TRANSPORT_TYPE": {"SDMA": 0, "RDMA": 1, "LOCAL": 2} | _NOT_GIVEN,
    "ENUM_MODULE": {name: number for name, (number, _) in device.MODULE_MEMORY.items()},
    "ENUM_MSTX_EVENT_TYPE": {"marker": 0, "push/pop": 1, "start/end": 2, "marker_ex": 3},
}
_API_TYPES = {"cpu_op": 50001, "enqueue": 50002, "dequeue": 50002, "python_function": 50003}
_TASK_TYPES = {"AI_CORE": "KERNEL_AICORE", "AI_VECTOR_CORE": "KERNEL_AIVEC", "MIX_AIC": "MIX_AIC"}
_KEYS = {
    "STRING_IDS": "id",
    "COMPUTE_TASK_INFO": "globalTaskId",
    "COMMUNICATION_OP": "opId",
    "CANN_API": "connectionId",
    **dict.fromkeys(_ENUMS, "id"),
}
# The framework's own ids are kept clear of CANN's.
_QUEUE_IDS, _BACKWARD_IDS = 5 * 2**28, 6 * 2**28
_TIMES = {"startNs": col("start"), "endNs": col("end")}

_Tables = Iterator[tuple[str, pl.LazyFrame | pl.DataFrame]]


def write_database(capture: Recording, folder: Path) -> None:
    tables = dict([*_device_tables(capture), *_host_tables(capture), *_memory_tables(capture)])
    frames = dict(zip(tables, pl.collect_all(rows.lazy() for rows in tables.values()), strict=True))
    _write(folder / f"ascend_pytorch_profiler_{capture.rank}.db", _intern(frames) | _fixed_tables(capture))
    _write(folder / "analysis.db", _analysis_tables(capture))


def _device_tables(capture: Recording) -> _Tables:
    job = capture.job
    kernels, comms = capture.kernels.lazy(), capture.comms.lazy()
    first_free_id = capture.ops["index"][-1] + 1
    marks = host.marks(capture).with_row_index("index", first_free_id)
    sub_tasks = network.sub_tasks(capture).with_row_index("index", first_free_id + len(marks)).lazy()
    group = col("role").replace_strict(capture.communicators)

    def known(value: pl.Expr, unknown: str | int = "N/A") -> pl.Expr:
        return value if job.level else lit(unknown)

    def task(rows: pl.LazyFrame, task_type: pl.Expr) -> pl.LazyFrame:
        return rows.select(
            **_TIMES,
            deviceId=lit(capture.device),
            connectionId="connection",
            globalTaskId="index",
            globalPid=lit(capture.pid),
            taskType=task_type,
            contextId=col("context").cast(pl.Int64).fill_null(NONE),
            streamId="stream",
            taskId="task_id",
            modelId=lit(NONE),
        )

    on_stream = capture.launches.lazy().filter(col("kind") != "comm")
    marked = marks.lazy().with_columns(start="device_start", end="device_end", stream=COMPUTE_STREAM, task_id=0)
    tasks = [
        task(on_stream, col("core").replace_strict(_TASK_TYPES, default="MEMCPY_ASYNC")),
        task(marked.with_columns(context=lit(NONE)), lit("MsTx")),
        task(sub_tasks, col("hardware_name")),
    ]
    yield "TASK", pl.concat(tasks, how="vertical_relaxed")
    compute = kernels.select(
        "name",
        globalTaskId="index",
        blockDim=known(col("block_dim"), 0),
        mixBlockDim=known(col("mix_block_dim"), 0),
        taskType=known(col("core")),
        opType=known(col("op_type")),
        inputFormats=known(col("input_formats")),
        inputDataTypes=known(col("input_types")),
        inputShapes=known('"' + col("inputs") + '"'),
        outputFormats=known(lit("ND")),
        outputDataTypes=known(lit("DT_BF16")),
        outputShapes=known('"' + col("outputs") + '"'),
        attrInfo=lit("N/A"),
        opState=known(lit("dynamic")),
        hf32Eligible=known(lit("NO")),
    )
    yield "COMPUTE_TASK_INFO", compute
    operators = comms.select(
        opName="name",
        **_TIMES,
        connectionId="connection",
        groupName=group,
        opId=pl.int_range(pl.len()) + 1,
        relay=lit(0),
        retry=lit(0),
        dataType=_enum("HCCL_DATA_TYPE", col("data_type")),
        algType=lit("RING-RING"),
        count="count",
        opType=known(col("op_type")),
        deviceId=lit(capture.device),
    )
    yield "COMMUNICATION_OP", operators
    details = sub_tasks.select(
        name="op_name",
        globalTaskId="index",
        taskType=known(col("name")),
        planeId=known(col("plane"), NONE),
        groupName=group,
        notifyId=lit(0),
        rdmaType=_enum("HCCL_RDMA_TYPE", known(col("rdma_type"))),
        srcRank=known(col("src"), NONE),
        dstRank=known(col("dst"), NONE),
        transportType=_enum("HCCL_TRANSPORT_TYPE", known(col("transport"))),
        size=known(col("size"), -1),
        dataType=_enum("HCCL_DATA_TYPE", known(col("data_type"))),
        linkType=_enum("HCCL_LINK_TYPE", known(col("link"))),
        opId="op_id",
        isMaster=known((col("plane") == network.MASTER_PLANE).cast(pl.Int64), 1),
    )
    yield "COMMUNICATION_TASK_INFO", details
    if job.level and job.counters:
        wide = kernels.select(globalTaskId="index", **device.counters()).cast({pl.Int64: pl.Float64})
        long = wide.unpivot(index="globalTaskId", variable_name="name")
        yield "TASK_PMU_INFO", long.cast({"globalTaskId": pl.Int64})
    yield "AICORE_FREQ", capture.frequency.select(deviceId=lit(capture.device), timestampNs="time", freq="mhz")
    thread = lit(capture.pid << 32 | capture.pid)
    ranges = marks.lazy().select(
        **_TIMES,
        eventType=lit(_ENUMS["ENUM_MSTX_EVENT_TYPE"]["start/end"]),
        rangeId=pl.int_range(pl.len()) + 1,
        category=lit(NONE),
        message="name",
        globalTid=thread,
        endGlobalTid=thread,
        domainId=lit("default"),
        connectionId="connection",
    )
    yield "MSTX_EVENTS", ranges


def _host_tables(capture: Recording) -> _Tables:
    thread = col("thread") + (capture.pid << 32)
    level = _enum("API_TYPE", col("level"))
    cann = host.cann_calls(capture).lazy()
    yield "CANN_API", cann.select(**_TIMES, type=level, globalTid=thread, connectionId="connection", name="name")

    # A framework call names a row of CONNECTION_IDS, and only that row names the CANN call.
    target = pl.coalesce("connection", col("correlation") + _QUEUE_IDS, col("pair") + _BACKWARD_IDS)
    bridge = pl.when(target.is_not_null()).then(target.cum_count().cast(pl.Int64) - 1)
    calls = host.framework_calls(capture).lazy().with_columns(bridge=bridge, target=target)
    operator = col("category") == "cpu_op"
    framework = calls.select(
        **_TIMES,
        globalTid=thread,
        connectionId="bridge",
        name="name",
        sequenceNumber=pl.when(operator).then(col("sequence").fill_null(-1)),
        fwdThreadId=pl.when(operator).then(host.forward_thread(capture)),
        inputDtypes="types",
        inputShapes="dims",
        callchainId=lit(None, pl.Int64),
        type=col("category").replace_strict(_API_TYPES),
    )
    yield "PYTORCH_API", framework
    yield "CONNECTION_IDS", calls.drop_nulls("target").select(id="bridge", connectionId="target")
    pauses = capture.ops.lazy().filter(kind="gc")
    yield "GC_RECORD", pauses.select(startNs="host_start", endNs="host_end", globalTid=thread)
    if capture.job.step_marks:
        yield "STEP_TIME", capture.steps.lazy().select(id="step", **_TIMES)


def _memory_tables(capture: Recording) -> _Tables:
    if not capture.job.memory:
        return
    blocks, levels, samples = (frame.lazy() for frame in device.memory(capture))
    npu = {"deviceId": lit(capture.device)}
    place = {"streamPtr": lit(COMPUTE_STREAM), **npu}

    def totals(prefix: str, suffix: str = "") -> dict[str, pl.Expr]:
        sources = {"Allocated": "allocated", "Reserved": "reserved", "Active": "allocated"}
        return {prefix + name: col(source + suffix) for name, source in sources.items()}

    records = [levels.select(component=lit(c), timestamp="time", **totals("total"), **place) for c in ("PTA", "PTA+GE")]
    yield "MEMORY_RECORD", pl.concat(records)
    times = {
        "allocationTime": col("time"),
        **dict.fromkeys(("releaseTime", "activeReleaseTime"), col("time_released")),
        **dict.fromkeys(("duration", "activeDuration"), col("time_released") - col("time")),
    }
    sizes = totals("allocationTotal") | totals("releaseTotal", "_released")
    yield "OP_MEMORY", blocks.select("name", "size", **times, **sizes, **place)
    yield "NPU_MEM", samples.select(type=lit("app"), ddr=lit(0), hbm="reserved", timestampNs="time", **npu)
    modules = [
        samples.select(moduleId=lit(number), timestampNs="time", totalReserved=lit(size), **npu)
        for number, size in device.MODULE_MEMORY.values()
    ]
    yield "NPU_MODULE_MEM", pl.concat(modules)


def _fixed_tables(capture: Recording) -> dict[str, pl.DataFrame]:
    """The small tables, which hold their text in place."""
    version = {"SCHEMA_VERSION": "1.1.1", **{f"SCHEMA_VERSION_{part}": "1" for part in ("MAJOR", "MINOR", "MICRO")}}
    facts = version | {name: json.dumps(value) for name, value in capture.metadata.items()}
    tables: dict[str, dict[str, list[Any]]] = {
        "META_DATA": {"name": list(facts), "value": list(facts.values())},
        "HOST_INFO": {"hostUid": [str(7_100_000_000_000_000_000 + capture.host)], "hostName": [capture.host_name]},
        "NPU_INFO": {"id": [capture.device], "name": ["Ascend910B"]},
        "RANK_DEVICE_MAP": {"rankId": [capture.rank], "deviceId": [capture.device]},
        "SESSION_TIME_INFO": {"startTimeNs": [capture.start_ns], "endTimeNs": [capture.end_ns]},
        **{name: {"id": list(values.values()), "name": list(values)} for name, values in _ENUMS.items()},
    }
    return {name: pl.DataFrame(columns) for name, columns in tables.items()}


def _analysis_tables(capture: Recording) -> dict[str, pl.DataFrame]:
    steps = device.step_summary(capture, device.overlap_slices(capture))
    steps.columns = ["deviceId", *("_".join(re.findall("[a-z]+", name.lower())) for name in steps.columns[1:])]
    if not capture.job.level:
        return {"StepTraceTime": steps}
    operators, matrix = network.summaries(capture)
    times, bandwidths, links = [], [], []
    for step, section, name, key, entry in _entries(operators):
        times.append((name, key, *list(entry["Communication Time Info"].values())[:6], step, section))
        for transport, info in entry["Communication Bandwidth Info"].items():
            *totals, sizes = info.values()
            # The operator's totals are repeated for each packet size.
            for size, (count, ms) in (sizes or {"0": (0, 0)}).items() if totals[0] else ():
                bandwidths.append((name, key, transport, *totals, float(size), count, ms, step, section))
    for step, section, name, key, entry in _entries(matrix):
        for link, info in entry.items():
            links.append(
                (name, key, *link.split("-"), *list(info.values())[:4], step, section, info.get("Op Name", ""))
            )

    def table(rows: list[Any], texts: str, numbers: str, *last: str) -> pl.DataFrame:
        schema = {
            **dict.fromkeys(["hccl_op_name", "group_name", *texts.split()], pl.String),
            **dict.fromkeys(numbers.split(), pl.Float64),
            **dict.fromkeys(["step", "type", *last], pl.String),
        }
        return pl.DataFrame(rows, schema, orient="row")

    traffic = "transit_size transit_time bandwidth"
    return {
        "StepTraceTime": steps,
        "CommAnalyzerTime": table(
            times, "", "start_timestamp elapse_time transit_time wait_time synchronization_time idle_time"
        ),
        "CommAnalyzerBandwidth": table(
            bandwidths, "transport_type", f"{traffic} large_packet_ratio package_size count total_duration"
        ),
        "CommAnalyzerMatrix": table(links, "src_rank dst_rank transport_type", traffic, "op_name"),
    }


def _entries(summary: dict[str, Any]) -> Iterator[tuple[str, str, str, str, Any]]:
    for step, sections in summary.items():
        for section, entries in sections.items():
            for label, entry in entries.items():
                name, _, key = label.partition("@")
                if key:
                    yield step, section, name, key, entry


def _enum(name: str, value: pl.Expr) -> pl.Expr:
    return value.replace_strict(_ENUMS[f"ENUM_{name}"])


def _intern(tables: dict[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    """Replace all text by ids into STRING_IDS."""
    texts = pl.concat(column for rows in tables.values() for column in rows if column.dtype == pl.String)
    values = texts.drop_nulls().unique(maintain_order=True)
    ids = pl.Enum(values)
    numbered = {
        name: pl.DataFrame([column.cast(ids).to_physical() if column.dtype == pl.String else column for column in rows])
        for name, rows in tables.items()
    }
    return numbered | {"STRING_IDS": pl.DataFrame({"id": range(len(values)), "value": values})}


def _write(path: Path, tables: dict[str, pl.DataFrame]) -> None:
    try:
        with adbc.connect(str(path), autocommit=True) as connection, connection.cursor() as cursor:
            for statement in ("PRAGMA page_size = 1024", "PRAGMA journal_mode = OFF", "PRAGMA synchronous = OFF"):
                cursor.execute(statement).fetchall()
            for name, rows in tables.items():
                if len(rows):
                    columns = ", ".join(
                        f"{column} {_type(name, column, dtype)}" for column, dtype in rows.schema.items()
                    )
                    cursor.execute(f"CREATE TABLE {name} ({columns})")
                    cursor.adbc_ingest(name, rows.to_arrow(compat_level=pl.CompatLevel.oldest()), mode="append")
    except adbc.OperationalError as error:
        raise OSError(f"cannot write {path}: {error}") from error


def _type(table: str, column: str, dtype: pl.DataType) -> str:
    if _KEYS.get(table) == column:
        return "INTEGER PRIMARY KEY"
    # torch_npu declares these times as text, and SQLite duly stores them so.
    if dtype == pl.String or (table == "PYTORCH_API" and column in _TIMES):
        return "TEXT"
    return "NUMERIC" if dtype == pl.Float64 else "INTEGER"
