"""The tracks of an Ascend timeline, as torch_npu's `trace_view.json` and msprof's `msprof_*.json` both hold them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from tracelake.hccl import group_key
from tracelake.readers.cann.counters import write_trace_counters
from tracelake.readers.common.kernels import Written, filled, spool_kernels, within, write_device_tasks
from tracelake.readers.common.steps import write_marked_steps
from tracelake.readers.common.task_kinds import CARRIER, NOT_KERNELS, collective_type, core_of, kernels_among
from tracelake.readers.conversion import Conversion
from tracelake.readers.conversion.spool import Spool
from tracelake.readers.files.trace_file import Trace, arguments
from tracelake.readers.files.values import identifier, known, whole

_KINDS = {"cpu_op": "operator", "python_function": "python", "enqueue": "enqueue", "dequeue": "dequeue", "GC": "gc"}
_TRACKS = {"Ascend Hardware": "hardware", "CANN": "cann", "HCCL": "communication", "Communication": "communication"}
# A cut-off trace may have lost its process names; then the arguments tell.
_TELLTALES = {
    '"Task Type"': "hardware",
    '"item_id"': "cann",
    '"alg_type"': "communication",
    '"src rank"': "communication",
}
# MindSpore gives its operators no category.
_TRACKS |= {"MindSpore": "framework", "CPU OP": "framework"}
_LEVELS = {"AscendCL": "acl", "Runtime": "runtime", "Node": "node", "GE": "model", "Model": "model"}
# One join of all would take several times their memory.
_JOINED_FLOWS = 200_000
_SLICE = pl.col("ph") == "X"
_FLOW = pl.col("ph").is_in(["s", "f"])
_START = pl.col("start_ns")


@dataclass
class Timeline:
    """Use: `write_host`, then `enrich` on each slice of kernels, then `write_device` with what was written."""

    conversion: Conversion
    trace: Trace

    def __post_init__(self) -> None:
        names = ("hardware", "operators", "sub_tasks", "flows", "marks")
        self._kept: dict[str, Spool] = {name: self.conversion.spool() for name in names}
        self._tracks: dict[int, str] = {}
        self._taken = 0

    def take_early(self, events: pl.DataFrame) -> pl.DataFrame:
        """While the trace is being read. Gives the events that must wait for the names of their process or threads."""
        self._name_tracks()
        known = [pid for pid, track in self._tracks.items() if track != "communication"]
        is_ready = pl.col("pid").is_in(known) | _FLOW | (_SLICE & pl.col("cat").is_in(list(_KINDS)))
        are_ready = events.select(is_ready.fill_null(False)).to_series()
        self._take(events.filter(are_ready))
        return events.filter(~are_ready)

    def write_host(self) -> None:
        """One pass over the events: the host's go to their tables, the device's are set aside."""
        self._name_tracks()
        for events in self.trace.events.chunks():
            self.conversion.progress("trace events", self._taken, self.trace.events.rows)
            self._take(events)
        for pid, name in self.trace.processes.items():
            if name == "Ascend Hardware" and pid >> 10:
                self.conversion.rank.note_device(pid & 31, trust=0)

    def enrich(self, kernels: pl.DataFrame) -> pl.DataFrame:
        """Add what only the timeline knows of kernels, which are sorted by start."""
        near = _START.is_between(
            kernels["start_ns"][0] - self.trace.slack_ns, kernels["start_ns"][-1] + self.trace.slack_ns
        )
        operators = self._at_start(kernels, self._kept["operators"].where(near).drop("duration_ns"), "name")
        kernels = filled(kernels, operators.drop("tid"))
        tasks = self._kept["hardware"].where(near & ~pl.col("name").str.contains(NOT_KERNELS))
        # Many releases write AI_CORE for a vector kernel too.
        core = core_of(pl.when(pl.col("kind") != "AI_CORE").then("kind"))
        tasks = tasks.select("start_ns", "name", "stream", "connection_id", core=core)
        for keys in (["stream"], ["connection_id"], ["name"], []):
            # Two kernels can start in the same nanosecond. Level 0 lists no streams, so there the name tells.
            if kernels["stream"].has_nulls() or keys == ["stream"]:
                found = self._at_start(kernels, tasks, *keys)
                if not keys:
                    found = found.select(pl.when(~kernels["is_communication"]).then(pl.all()))
                kernels = filled(kernels, found.drop("name", strict=False))
        # A flow ends on a kernel's stream, or on the thread of an operator's group.
        lanes = kernels.select("start_ns", lane=(-1 - operators["tid"]).fill_null(kernels["stream"]))
        for flows in (flows.where(near) for flows in (self._launches, self._issues) if flows.rows):
            kernels = filled(kernels, self._at_start(lanes, flows, "lane"))
            if not lanes["lane"].has_nulls():
                continue
            kernels = filled(
                kernels,
                self._at_start(lanes, flows.drop("lane")).select(pl.when(lanes["lane"].is_null()).then(pl.all())),
            )
        return kernels

    def spool_kernels(self, spool: Spool) -> None:
        """For a dump without a table of kernels."""
        kinds = self._kept["hardware"].gather(lambda rows: rows.select(pl.col("kind").unique()))["kind"]
        is_vague = kinds.str.starts_with("MIX").any() and "AI_VECTOR_CORE" not in kinds
        core = pl.when((pl.col("kind") != "AI_CORE") | (not is_vague)).then("core")
        for tasks in self._kept["hardware"].chunks():
            spool_kernels(self.conversion, spool, kernels_among(tasks).with_columns(core))
        for operators in self._kept["operators"].chunks():
            named = operators.with_columns(core=pl.lit("COMMUNICATION"), op_type=collective_type(pl.col("name")))
            spool_kernels(self.conversion, spool, named)

    @property
    def operators(self) -> pl.DataFrame:
        return self._kept["operators"].gather(lambda rows: rows.select("tid", "name", "start_ns", "duration_ns"))

    @property
    def has_launches(self) -> bool:
        return bool(self._launches.rows or self._issues.rows)

    def write_device(self, written: Written) -> None:
        for tasks in self._kept["hardware"].chunks():
            tasks = tasks.filter(~pl.col("is_mark")).join(
                self._issues.where(within(tasks["start_ns"])).unique(["lane", "start_ns"]),
                left_on=["stream", "start_ns"],
                right_on=["lane", "start_ns"],
                how="left",
                maintain_order="left",
            )
            write_device_tasks(self.conversion, tasks, written)
        self._audit(written)
        operators = self.operators.sort("start_ns")
        ids = self._at_start(operators, written.operators.select("start_ns", "name", "kernel_id"), "name")
        # A task can show a nanosecond before its operator.
        owners = operators.select(group="tid", since=_START - 1, kernel_id=ids["kernel_id"])
        for tasks in self._kept["sub_tasks"].chunks():
            owned = tasks.sort("start_ns").join_asof(
                owners, left_on="start_ns", right_on="since", by="group", check_sortedness=False
            )
            self.conversion.tables.write("communication_tasks", owned)
        self._write_marks()

    def _name_tracks(self) -> None:
        self._tracks |= {pid: _TRACKS.get(name, "other") for pid, name in self.trace.processes.items()}

    def _take(self, events: pl.DataFrame) -> None:
        slices = events.filter(_SLICE).drop("ph", "id")
        if hosts := [pid for pid, track in self._tracks.items() if track == "framework"]:
            is_operator = pl.col("pid").is_in(hosts) & ~pl.col("cat").is_in(list(_KINDS)).fill_null(False)
            slices = slices.with_columns(cat=pl.when(is_operator).then(pl.lit("cpu_op")).otherwise("cat"))
        is_framework = slices["cat"].is_in(list(_KINDS)).fill_null(False)
        rest = slices.filter(~is_framework)
        for take, rows in (
            (self._write_framework, slices.filter(is_framework)),
            (self._write_cann, self._on("cann", rest)),
            (self._keep_hardware, self._on("hardware", rest)),
            (self._keep_communication, self._on("communication", rest)),
        ):
            # The first events give each spool its columns. Later ones are mostly of one track.
            if rows.height or not self._taken:
                take(rows)
        self._kept["marks"].add(self._on("other", rest).filter(pl.col("args").str.contains('"event_type"')))
        self._kept["flows"].add(events.filter(_FLOW).select("ph", "cat", "id", "pid", "tid", "start_ns"))
        if not (counters := events.filter(ph="C")).is_empty():
            write_trace_counters(self.conversion, counters, self.trace.processes)
        self._taken += events.height

    def _audit(self, written: Written) -> None:
        """A table of kernels that was cut at the end of a row looks whole."""
        is_plain = ~pl.col("name").str.contains(f"{CARRIER}|^hcom_")
        traced = sum(kernels_among(tasks).filter(is_plain).height for tasks in self._kept["hardware"].chunks())
        if (read := written.kernels.height - written.operators.height) < traced:
            self.conversion.problems.add("warning", "miscounted_tasks", source="trace", reported=traced, read=read)

    def _on(self, track: str, events: pl.DataFrame) -> pl.DataFrame:
        for pid in events["pid"].drop_nulls().unique():
            if pid not in self._tracks:
                sample = "".join(events.filter(pid=pid)["args"].drop_nulls().head(8))
                self._tracks[pid] = next((name for sign, name in _TELLTALES.items() if sign in sample), "other")
        return events.filter(pl.col("pid").is_in([pid for pid, name in self._tracks.items() if name == track]))

    def _write_framework(self, calls: pl.DataFrame) -> None:
        calls = calls.with_columns(kind=pl.col("cat").replace(_KINDS), thread="tid")
        operators = arguments(
            calls.filter(kind="operator"),
            input_shapes="Input Dims",
            input_types="Input type",
            call_stack="Call stack",
            sequence_number="Sequence number",
            forward_thread="Fwd thread id",
        ).with_columns(
            pl.col("input_shapes", "input_types").str.replace_all("\r\n", "", literal=True),
            pl.col("call_stack").str.replace_all(";\r\n", "\n", literal=True),
            sequence_number=identifier(whole(pl.col("sequence_number"))),
            forward_thread=whole(pl.col("forward_thread")),
        )
        self.conversion.tables.write("framework_calls", operators)
        queue_id = pl.col("args").str.extract(r'"correlation_id":\s*"?(\d+)').cast(pl.Int64, strict=False)
        others = calls.filter(pl.col("kind") != "operator").with_columns(queue_id=queue_id)
        self.conversion.tables.write("framework_calls", others)
        write_marked_steps(self.conversion, operators)

    def _write_cann(self, calls: pl.DataFrame) -> None:
        prefix = pl.col("name").str.extract(r"^(\w+)@").replace_strict(_LEVELS, default=None, return_dtype=pl.String)
        calls = arguments(calls, level="level", connection_id="connection_id").with_columns(
            pl.col("level").replace("hccl", "communication").fill_null(prefix),
            pl.col("name").str.replace(r"^\w+@", ""),
            thread="tid",
            connection_id=identifier(whole(pl.col("connection_id"))),
        )
        self.conversion.tables.write("api_calls", calls)

    def _keep_hardware(self, tasks: pl.DataFrame) -> None:
        keys = {"task_id": "Task Id", "connection_id": "connection_id", "bytes": "size(B)"}
        tasks = arguments(tasks, kind="Task Type", direction="operation", **keys).select(
            "name",
            "start_ns",
            "duration_ns",
            "direction",
            "kind",
            identifier(whole(pl.col(*keys))),
            stream="tid",
            is_mark=pl.col("kind").str.to_lowercase().is_in(["mstx"]).fill_null(True),
        )
        self._kept["hardware"].add(tasks)

    def _keep_communication(self, events: pl.DataFrame) -> None:
        is_task = pl.col("args").str.contains('"src rank"', literal=True).fill_null(False)
        threads = {
            tid: name for (pid, tid), name in self.trace.threads.items() if self._tracks.get(pid) == "communication"
        }
        planes = {
            tid: int(found[1]) for tid, name in threads.items() if (found := re.fullmatch(r"Plane (\d{1,9})", name))
        }
        # A group's thread is followed by its planes. Older timelines number groups; newer ones name them.
        # The oldest have one group, after its planes.
        heads = threads.keys() - planes
        groups = {tid: max((head for head in heads if head < tid), default=min(heads, default=None)) for tid in planes}
        keys = {
            tid: group_key(found[1])
            for tid, name in threads.items()
            if (found := re.fullmatch(r"Group (?!\d+ )(.+) Communication", name))
        }
        tid = pl.col("tid")
        operators = arguments(
            events.filter(~is_task),
            data_type="data_type",
            algorithm="alg_type",
            count="count",
            connection="connection_id",
        ).select(
            "tid",
            "name",
            "start_ns",
            "duration_ns",
            known(pl.col("data_type", "algorithm")),
            element_count=whole(pl.col("count")),
            connection_id=identifier(whole(pl.col("connection"))),
            group_key=tid.replace_strict(keys, default=None, return_dtype=pl.String),
        )
        self._kept["operators"].add(operators)
        numbers = {"src_position": "src rank", "dst_position": "dst rank", "bytes": "size(Byte)"}
        tasks = arguments(
            events.filter(is_task), engine="transport type", link="link type", rdma_type="rdma type", **numbers
        ).select(
            "start_ns",
            "duration_ns",
            known(pl.col("name", "engine", "link", "rdma_type")),
            identifier(whole(pl.col(*numbers))),
            plane=tid.replace_strict(planes, default=None, return_dtype=pl.Int64),
            group=tid.replace_strict(groups, default=None, return_dtype=pl.Int64),
        )
        self._kept["sub_tasks"].add(tasks.drop_nulls("name"))

    def _flows(self, category: str) -> Iterator[pl.DataFrame]:
        """Where each flow begins on the host (thread, host_ns) and ends on the device (lane, start_ns), in slices."""
        hardware = [pid for pid, track in self._tracks.items() if track == "hardware"]
        lane = pl.when(pl.col("pid").is_in(hardware)).then("tid").otherwise(-1 - pl.col("tid"))
        flows = self._kept["flows"]
        begins = flows.gather(lambda rows: rows.filter(cat=category, ph="s").select("id", thread="tid", host_ns=_START))
        ends = flows.gather(lambda rows: rows.filter(cat=category, ph="f").select("id", _START, lane=lane))
        if begins["id"].sort().n_unique() < begins.height:
            # The id is a start time, so kernels that start together share it. Their flows are written in pairs.
            nth = pl.col("id") ^ (pl.col("id").rank("ordinal") - pl.col("id").rank("min")).cast(pl.UInt64)
            begins, ends = begins.with_columns(nth), ends.with_columns(nth)
        for some in ends.iter_slices(_JOINED_FLOWS) if ends.height else [ends]:
            theirs = begins.filter(pl.col("id").is_in(some["id"].implode())) if some.height < ends.height else begins
            yield some.join(theirs, on="id", maintain_order="left").drop("id")

    @cached_property
    def _issues(self) -> Spool:
        issues = self.conversion.spool()
        for flows in self._flows("HostToDevice"):
            issues.add(flows.rename({"thread": "issue_thread", "host_ns": "issued_ns"}))
        return issues

    @cached_property
    def _launches(self) -> Spool:
        """A flow begins exactly where its launching operator does; of several there, the shortest is innermost."""
        launches, calls, at = self.conversion.spool(), self.conversion.tables["framework_calls"], ["thread", "host_ns"]
        for flows in self._flows("async_npu"):
            begun = flows["host_ns"].alias("start_ns")
            is_launcher = within(begun) & _START.is_in(begun.implode()) & (pl.col("kind") == "operator")
            operators = calls.where(is_launcher, "name", "thread", _START.alias("host_ns"), "duration_ns")
            named = flows.join(operators.sort("duration_ns").unique(at, keep="first"), on=at, how="left")
            launches.add(named.select(_START, "lane", launch_thread="thread", launch_ns="host_ns", launched_by="name"))
        return launches

    def _write_marks(self) -> None:
        if not self._kept["marks"].rows:
            return
        tasks = self._kept["hardware"].gather(
            lambda rows: rows.filter("is_mark").select("stream", "start_ns", "duration_ns")
        )
        flows = pl.concat(self._flows("MsTx"))
        device = flows.join(tasks, left_on=["lane", "start_ns"], right_on=["stream", "start_ns"])
        device = device.select(
            "thread", start_ns="host_ns", device_start_ns="start_ns", device_duration_ns="duration_ns"
        )
        device = device.unique(["thread", "start_ns"], keep="first")
        for marks in self._kept["marks"].chunks():
            marks = arguments(marks, domain="domain").with_columns(known(pl.col("domain")), thread="tid")
            self.conversion.tables.write("marks", marks.join(device, on=["thread", "start_ns"], how="left"))

    def _at_start(self, rows: pl.DataFrame, events: pl.DataFrame, *by: str) -> pl.DataFrame:
        """For each row, the other columns of the event that starts with it."""
        events, slack = events.drop_nulls(["start_ns", *by]).sort("start_ns"), self.trace.slack_ns
        return (
            rows.select("start_ns", *by)
            .join_asof(
                events, on="start_ns", by=by or None, strategy="nearest", tolerance=slack, check_sortedness=False
            )
            .drop("start_ns", *by)
        )
