"""A capture as `trace_view.json`: one array of Chrome trace events, on one line.

Events are put together as text. No name here comes from a user, so none needs escaping.
"""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl
from polars import col, lit

from tracelake.simulation import host, network
from tracelake.simulation.capture import COMPUTE_STREAM, NONE, Recording
from tracelake.simulation.cluster import PLANES
from tracelake.simulation.device import LANES, microseconds

# A process's place in the viewer, which is also part of its pid.
_PROCESSES = {
    "Python GC": 1,
    "python3": 2,
    "CANN": 7,
    "Ascend Hardware": 13,
    "AI Core Freq": 14,
    "Communication": 15,
    "Overlap Analysis": 23,
}
_HOST_PROCESSES = ("Python", "Python GC", "python3", "CANN")
_CANN_PREFIXES = {"acl": "AscendCL@", "node": "Node@", "runtime": "Runtime@"}


def instant(ns: pl.Expr) -> pl.Expr:
    """Microseconds with exactly three decimals, which a float could not hold."""
    return pl.concat_str(ns // 1000, lit("."), (ns % 1000).cast(pl.String).str.zfill(3))


def write_trace(capture: Recording, calls: pl.DataFrame, cann: pl.DataFrame, slices: pl.DataFrame, path: Path) -> None:
    trace = _Trace(capture)
    parts = [*trace.framework(calls), *trace.device(), *trace.launch_flows(), *trace.derived(slices), *trace.marks()]
    if capture.job.level:
        parts += [trace.cann(cann), *trace.sub_tasks()]
    with path.open("w", encoding="ascii") as file:
        file.write("[")
        # In slices, since polars holds no text past 4 GB.
        for events in pl.concat(parts).collect().iter_slices(500_000):
            file.writelines([events["event"].str.join(", ").item(), ", "])
        file.write(json.dumps(list(trace.names()))[1:])


class _Trace:
    def __init__(self, capture: Recording) -> None:
        self.capture = capture
        self.pids = {"Python": capture.pid} | {
            name: capture.pid << 10 | lane << 5 | (31 if name in _HOST_PROCESSES else capture.device)
            for name, lane in _PROCESSES.items()
        }
        # Each group has a thread for its operators, followed by one for each plane.
        roles = capture.comms["role"].unique(maintain_order=True)
        self.group_threads = {role: index * (PLANES + 2) for index, role in enumerate(roles)}
        self.group_thread = col("role").replace_strict(self.group_threads, default=None, return_dtype=pl.Int64)

    def framework(self, calls: pl.DataFrame) -> Iterator[pl.LazyFrame]:
        rows, pid = calls.lazy(), self.pids["Python"]
        operators = rows.filter(category="cpu_op")
        counters = {
            "Sequence number": _number(col("sequence").fill_null(-1)),
            "Fwd thread id": _number(host.forward_thread(self.capture)),
        }
        escaped = {
            name: col(source).str.replace_all("\r\n", "\\r\\n", literal=True)
            for name, source in {"Input Dims": "dims", "Input type": "types"}.items()
        }
        yield _slices(operators.filter(col("dims").is_null()), pid, cat="cpu_op", args=counters)
        yield _slices(operators.drop_nulls("dims"), pid, cat="cpu_op", args=counters | escaped)
        queue = rows.drop_nulls("correlation")
        yield _slices(queue, pid, cat=col("category"), args={"correlation_id": _number(col("correlation"))})
        end = pl.when(category="enqueue").then(lit("s")).otherwise(lit("f"))
        yield _flows(queue, end, "enqueue_to_dequeue", "async_task_queue", _number(col("correlation")), pid)
        end = pl.when(thread=pid).then(lit("s")).otherwise(lit("f"))
        yield _flows(rows.drop_nulls("pair"), end, "fwdbwd", "fwdbwd", _number(col("pair")), pid)
        identity = {"Python id": _number(pl.int_range(pl.len()) + 1), "Python parent id": 0}
        yield _slices(rows.filter(category="python_function"), pid, cat="python_function", args=identity)
        pauses = self.capture.ops.lazy().filter(kind="gc").select("thread", start="host_start", end="host_end")
        yield _slices(pauses, self.pids["Python GC"], name="GC", cat="GC", args={})

    def cann(self, cann: pl.DataFrame) -> pl.LazyFrame:
        node = col("level") == "node"
        args = {
            "Thread Id": _number(col("thread")),
            "Mode": pl.when(node).then(lit("launch")).otherwise(lit("ACL_OTHERS")),
            "level": col("level"),
            "id": pl.when(node).then(lit("0")).otherwise("name"),
            "item_id": col("item"),
            "connection_id": _number(col("connection")),
        }
        name = col("level").replace_strict(_CANN_PREFIXES) + col("name")
        return _slices(cann.lazy(), self.pids["CANN"], name=name, args=args)

    def device(self) -> Iterator[pl.LazyFrame]:
        tasks = self.capture.launches.lazy().filter(col("kind") != "comm")
        # The trace calls vector kernels AI_CORE too.
        task_type = col("core").replace({"AI_VECTOR_CORE": "AI_CORE"}).fill_null("PCIE_DMA_SQE")
        yield self._hardware(tasks, col("name").fill_null("MEMCPY_ASYNC"), task_type)
        sizes = {role: len(self.capture.cluster.members(role, self.capture.rank)) for role in self.group_threads}
        args = {
            "rank_size": _number(col("role").replace_strict(sizes, default=None, return_dtype=pl.Int64)),
            "connection_id": _number(col("connection")),
            "model id": NONE,
            "data_type": col("data_type"),
            "alg_type": "RING-RING",
            "count": _number(col("count")),
        }
        yield _slices(self.capture.comms.lazy(), self.pids["Communication"], tid=_number(self.group_thread), args=args)

    def sub_tasks(self) -> Iterator[pl.LazyFrame]:
        tasks = network.sub_tasks(self.capture).lazy()
        yield self._hardware(tasks, col("hardware_name"), col("hardware_name"))
        duration = col("end") - col("start")
        args = {
            "notify_id": "0",
            "duration estimated(us)": _number(microseconds(600 + col("size") // 20)),
            "stream id": _number(col("stream")),
            "task id": _number(col("task_id")),
            "context id": _number(col("context")),
            "task type": col("name"),
            "src rank": _number(col("src")),
            "dst rank": _number(col("dst")),
            "transport type": col("transport"),
            "size(Byte)": _number(col("size")),
            "data type": col("data_type"),
            "link type": col("link"),
            "bandwidth(GB/s)": _number((col("size") / duration).round(4)),
            "model id": NONE,
        }
        yield _slices(tasks, self.pids["Communication"], tid=_number(self.group_thread + col("plane") + 1), args=args)

    def launch_flows(self) -> Iterator[pl.LazyFrame]:
        rows = self.capture.launches.lazy()
        comm, copy = col("kind") == "comm", col("kind") == "copy"
        pid = _number(pl.when(comm).then(self.pids["Communication"]).otherwise(self.pids["Ascend Hardware"]))
        tid = _number(pl.when(comm).then(self.group_thread).otherwise("stream"))

        operator = instant(pl.when(copy).then("host_start").otherwise(host.WRAPPER_START))
        flow = ("torch_to_npu", "async_npu", _number(col("start")))
        yield _flows(rows, "s", *flow, self.pids["Python"], ts=operator)
        yield _flows(rows, "f", *flow, pid, tid=tid)

        identity = pl.when(comm).then(col("connection") * 2**32 + NONE).otherwise("connection").cast(pl.String)
        launch = ("HostToDevice" + identity, "HostToDevice", identity)
        thread = self.capture.dequeue_thread
        yield _flows(rows, "s", *launch, self.pids["CANN"], tid=thread, ts=instant(host.LAUNCH_START))
        yield _flows(rows, "f", *launch, pid, tid=tid)

    def derived(self, slices: pl.DataFrame) -> Iterator[pl.LazyFrame]:
        name = col("lane").replace_strict(dict(enumerate(LANES)))
        yield _slices(slices.lazy(), self.pids["Overlap Analysis"], name=name, tid=_number(col("lane")))
        sample = {"name": "AI Core Freq", "ts": instant(col("time")), "pid": self.pids["AI Core Freq"], "tid": 0}
        yield _events(self.capture.frequency.lazy(), sample | {"args": {"MHz": _number(col("mhz"))}, "ph": "C"})

    def marks(self) -> Iterator[pl.LazyFrame]:
        if not self.capture.job.marks:
            return
        rows, thread = host.marks(self.capture).lazy(), self.capture.pid
        tasks = rows.with_columns(
            start="device_start", end="device_end", stream=COMPUTE_STREAM, task_id=0, context=lit(None, pl.Int64)
        )
        identity = col("connection").cast(pl.String)
        flow = ("MsTx_" + identity, "MsTx", identity)
        yield _slices(rows, self.pids["python3"], tid=thread, args={"event_type": "start/end", "domain": "default"})
        yield _flows(rows, "s", *flow, self.pids["python3"], tid=thread)
        yield self._hardware(tasks, col("name"), lit("MsTx"))
        yield _flows(tasks, "f", *flow, self.pids["Ascend Hardware"], tid=COMPUTE_STREAM)

    def names(self) -> Iterator[dict[str, Any]]:
        capture = self.capture
        threads = {tid: f"Thread {tid}" for tid in (capture.pid, capture.dequeue_thread, capture.backward_thread)}
        groups = {}
        for role, first in self.group_threads.items():
            groups[first] = f"Group {capture.communicators[role]} Communication"
            groups |= {first + plane + 1: f"Plane {plane}" for plane in range(PLANES + 1) if capture.job.level}
        processes = {
            "Python": threads,
            "Python GC": {capture.pid: "Python GC"} if (capture.ops["kind"] == "gc").any() else None,
            "python3": {capture.pid: threads[capture.pid]} if capture.job.marks else None,
            "CANN": threads if capture.job.level else None,
            "Ascend Hardware": {stream: f"Stream {stream}" for stream in sorted(capture.launches["stream"].unique())},
            "AI Core Freq": {},
            "Communication": groups or None,
            "Overlap Analysis": dict(enumerate(LANES)),
        }
        for process, named in processes.items():
            if named is None:
                continue
            base = {"ph": "M", "pid": self.pids[process], "tid": 0}
            label = "CPU" if process in _HOST_PROCESSES else f"NPU {capture.device}"
            yield {**base, "name": "process_name", "args": {"name": process}}
            yield {**base, "name": "process_labels", "args": {"labels": label}}
            yield {**base, "name": "process_sort_index", "args": {"sort_index": _PROCESSES.get(process, 0)}}
            for tid, name in named.items():
                yield {**base, "tid": tid, "name": "thread_name", "args": {"name": name}}

    def _hardware(self, tasks: pl.LazyFrame, name: pl.Expr, task_type: pl.Expr) -> pl.LazyFrame:
        args = {
            "Model Id": NONE,
            "Task Type": task_type,
            "Physic Stream Id": _number(col("stream")),
            "Task Id": _number(col("task_id")),
            "Batch Id": 0,
            "Subtask Id": _number(col("context").cast(pl.Int64).fill_null(NONE)),
            "connection_id": _number(col("connection")),
        }
        return _slices(tasks, self.pids["Ascend Hardware"], name=name, tid=_number(col("stream")), args=args)


def _number(value: pl.Expr) -> list[pl.Expr]:
    """Marks a value that is written without quotes."""
    return [value]


def _slices(rows: pl.LazyFrame, pid: int, **fields: Any) -> pl.LazyFrame:
    times = {"ts": instant(col("start")), "dur": _number(microseconds(col("end") - col("start")))}
    return _events(rows, {"ph": "X", "name": col("name"), "pid": pid, "tid": _number(col("thread")), **times, **fields})


def _flows(
    rows: pl.LazyFrame, end: Any, name: Any, category: str, identity: Any, pid: Any, **fields: Any
) -> pl.LazyFrame:
    place = {"pid": pid, "tid": _number(col("thread")), "ts": instant(col("start"))}
    return _events(rows, {"ph": end, "bp": "e", "name": name, "id": identity, **place, "cat": category, **fields})


def _events(rows: pl.LazyFrame, fields: Mapping[str, Any]) -> pl.LazyFrame:
    values: list[pl.Expr] = []

    def template(value: Any) -> str:
        if isinstance(value, Mapping):
            return "{" + ", ".join(f'"{name}": {template(item)}' for name, item in value.items()) + "}"
        if isinstance(value, list | pl.Expr):
            values.append(value[0] if isinstance(value, list) else value)
            return "\0" if isinstance(value, list) else '"\0"'
        return json.dumps(value)

    *texts, last = template(fields).split("\0")
    pieces = [piece for text, value in zip(texts, values, strict=True) for piece in (lit(text), value)]
    return rows.select(event=pl.concat_str(*pieces, lit(last)))
