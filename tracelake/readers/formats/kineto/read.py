"""One Kineto trace, in the tables of an Ascend dump."""

import json
import re
from contextlib import suppress
from typing import Any

import polars as pl

from tracelake.hccl import group_key
from tracelake.readers.common.kernels import spool_kernels, with_issues, write_kernels
from tracelake.readers.common.metadata import write_metadata
from tracelake.readers.common.steps import step_of_launch, write_marked_steps
from tracelake.readers.conversion import Conversion
from tracelake.readers.conversion.spool import Spool
from tracelake.readers.files.json_file import as_integer, section
from tracelake.readers.files.trace_file import arguments, read_trace
from tracelake.readers.files.values import identifier, whole
from tracelake.readers.formats.kineto.launches import find_launches
from tracelake.readers.formats.kineto.memory import gpu_memory_events, write_memory

_CAT, _NAME = pl.col("cat"), pl.col("name")
# Releases before 1.13 use the second spellings.
_FRAMEWORK = {"cpu_op": "operator", "operator": "operator", "user_annotation": "operator", "python_function": "python"}
_APIS = {"cuda_runtime": "runtime", "runtime": "runtime", "cuda_driver": "driver"}
_COPIES = ["gpu_memcpy", "gpu_memset", "memcpy", "memset"]
_COLLECTIVE = r"(?i)^(void )?(nccl|rccl|msccl)"
# By a part of the name, in lower case without `_`; the first that fits. The kinds are HCCL's.
_KINDS = {
    "reducescatter": "reduceScatter",
    "allreduce": "allReduce",
    "allgather": "allGather",
    "alltoallv": "alltoallv",
    "alltoall": "alltoall",
    "broadcast": "broadcast",
    "barrier": "barrier",
    "sendrecv": "batchSendRecv",
    "send": "send",
    "recv": "receive",
    "reduce": "reduce",
    "gather": "gather",
    "scatter": "scatter",
}
_DATA_TYPES = {"Float": "FP32", "Half": "FP16", "BFloat16": "BFP16", "Double": "FP64", "Long": "INT64", "Int": "INT32"}
_DATA_TYPES |= {"Short": "INT16", "Char": "INT8", "Byte": "UINT8", "Bool": "UINT8"}
_OF_COLLECTIVE = {
    "collective": "Collective name",
    "elements": "In msg nelems",
    "dtype": "dtype",
    "communicator": "Process Group Name",
    "role": "Process Group Description",
    "members": "Process Group Ranks",
}
_HEADER_KEYS = ("baseTimeNanoseconds", "deviceProperties", "distributedInfo", "host_name", "record_shapes")


def read(conversion: Conversion) -> None:
    [name] = conversion.files.names
    with conversion.reading(name):
        trace = read_trace(conversion, name, conversion.dump.options.get("label", ""))
        header = _header(trace.surroundings)
        base = as_integer(header.get("baseTimeNanoseconds")) or 0
        conversion.clock.offset_ns = base if 0 < base < 2**62 else None
        kernels, notes, copies, memory = (conversion.spool() for _ in range(4))
        for events in trace.events.chunks():
            events = events.with_columns(
                _CAT.str.to_lowercase(), start_ns=conversion.clock.on_epoch(pl.col("start_ns"))
            )
            memory.add(gpu_memory_events(events))
            slices = events.filter(ph="X").with_columns(thread="tid")
            _write_host(conversion, slices)
            notes.add(_collective_notes(slices))
            copies.add(_copies(slices.filter(_CAT.is_in(_COPIES))))
            _write_waits(conversion, slices.filter(cat="cuda_sync"))
            spool_kernels(conversion, kernels, _kernels(slices.filter(cat="kernel")), *_OF_COLLECTIVE)
        write_memory(conversion, memory)
        groups = _write_device(conversion, kernels, copies, notes.gather(lambda rows: rows))
        _describe(conversion, header, groups)
        if not conversion.tables["kernels"].rows:
            conversion.problems.add("warning", "no_gpu_kernels")


def _header(surroundings: bytes) -> dict[str, Any]:
    text, header = surroundings.decode(errors="replace"), {}
    for key in _HEADER_KEYS:
        if found := re.search(rf'"{key}"\s*:\s*', text):
            with suppress(ValueError, RecursionError):
                header[key] = json.JSONDecoder().raw_decode(text, found.end())[0]
    return header


def _write_host(conversion: Conversion, slices: pl.DataFrame) -> None:
    def listed(key: str, items: str) -> pl.Expr:
        return pl.col("args").str.extract(rf'"{key}"\s*:\s*\[({items})\]').str.replace_all(r'[\s"]', "")

    def number(key: str) -> pl.Expr:
        return identifier(whole(pl.col("args").str.extract(rf'"{key}"\s*:\s*"?(\d+)')))

    dimensions = listed("Input [dD]ims", r"(?:[\s,]*\[(?:[^\[\]]|\[[^\[\]]*\])*\])*\s*")
    calls = slices.filter(_CAT.is_in(list(_FRAMEWORK))).with_columns(
        kind=_CAT.replace(_FRAMEWORK),
        input_shapes=dimensions.str.replace_all("],[", ";", literal=True).str.replace_all(r"[\[\]]", ""),
        input_types=listed("Input type", r'(?:[\s,]*"[^"]*")*\s*').str.replace_all(",", ";", literal=True),
        sequence_number=number("Sequence number"),
        forward_thread=number("Fwd thread id"),
    )
    conversion.tables.write("framework_calls", calls)
    write_marked_steps(conversion, calls)
    apis = slices.filter(_CAT.is_in(list(_APIS))).with_columns(connection_id=number("correlation"))
    conversion.tables.write("api_calls", apis.with_columns(level=_CAT.replace(_APIS)))


def _end() -> pl.Expr:
    return pl.col("start_ns") + pl.col("duration_ns")


def _device_work(events: pl.DataFrame, **more: str) -> pl.DataFrame:
    ids = {"device": "device", "stream": "stream", "connection_id": "correlation"}
    return arguments(events, **ids, **more).with_columns(identifier(whole(pl.col(*ids))))


def _copies(copies: pl.DataFrame) -> pl.DataFrame:
    directions = {"HtoD": "host to device", "DtoH": "device to host", "DtoD": "device to device"}
    direction = _NAME.str.extract(r"([HD]to[HD])").replace(directions)
    return _device_work(copies, bytes="bytes").with_columns(whole(pl.col("bytes")), direction=direction)


def _write_waits(conversion: Conversion, waits: pl.DataFrame) -> None:
    waited = {"waited_stream": "wait_on_stream", "waited_connection_id": "wait_on_cuda_event_record_corr_id"}
    waits = _device_work(waits, **waited).with_columns(identifier(whole(pl.col(*waited))), kind="name")
    conversion.tables.write("stream_waits", waits)


def _kernels(events: pl.DataFrame) -> pl.DataFrame:
    is_collective = _NAME.str.contains(_COLLECTIVE)
    grid = pl.col("args").str.extract(r'"grid"\s*:\s*\[([\d,\s]+)\]').str.extract_all(r"\d+")
    blocks = whole(grid.list.eval(pl.element().cast(pl.Float64).product()).list.first())
    core = pl.when(is_collective).then(pl.lit("COMMUNICATION")).otherwise(pl.lit("GPU"))
    return _device_work(events.with_columns(blocks=blocks, core=core), **_OF_COLLECTIVE)


def _collective_notes(slices: pl.DataFrame) -> pl.DataFrame:
    """What the host says of each collective, for releases that do not repeat it on the kernel."""
    notes = slices.filter(
        (_NAME == "record_param_comms") | _NAME.str.starts_with("nccl:"), _CAT != "gpu_user_annotation"
    )
    notes = arguments(notes, **_OF_COLLECTIVE).with_columns(
        collective=pl.coalesce("collective", _NAME.str.extract("^nccl:(.*)")), until_ns=_end()
    )
    return notes.select(
        *_OF_COLLECTIVE, "until_ns", launch_thread="thread", call_ns="start_ns", is_range=_NAME != "record_param_comms"
    )


def _write_device(conversion: Conversion, spool: Spool, copies: Spool, notes: pl.DataFrame) -> dict[str, Any]:
    """Gives the groups that the kernels name, as `parallel_group_info` would."""
    launches, groups = find_launches(conversion), {}
    calls = launches.select("connection_id", "call_ns").sort("connection_id")

    def enrich(kernels: pl.DataFrame) -> pl.DataFrame:
        found = kernels.select("connection_id").join(launches, on="connection_id", how="left", maintain_order="left")
        kernels = kernels.with_columns(found.drop("connection_id").get_columns())
        for is_range in (False, True):
            kernels = _with_notes(kernels, notes.filter(is_range=is_range).drop("is_range"))
        named = kernels.drop_nulls("communicator").unique("communicator").select("communicator", "role", "members")
        for communicator, role, members in named.rows():
            groups[communicator] = {"group_name": role, "global_ranks": _ranks(members)}
        keys = {communicator: group_key(communicator) for communicator in groups}
        plain = _NAME.str.replace_all("(anonymous namespace)::", "", literal=True)
        function = plain.str.extract(r"^(?:void )?(?:[\w:]*::)?(\w+)")
        return kernels.with_columns(
            step_of_launch(conversion, _placed(conversion, kernels, calls)),
            op_type=pl.when("is_communication").then(_kind()).otherwise(pl.coalesce("operator", function)),
            group_key=pl.col("communicator").replace_strict(keys, default=None, return_dtype=pl.String),
            data_type=pl.col("dtype").replace(_DATA_TYPES),
            element_count=whole(pl.col("elements")),
        )

    written = write_kernels(conversion, spool, enrich)
    for rows in copies.chunks():
        conversion.tables.write("device_tasks", with_issues(rows, written.issues))
    return groups


def _placed(conversion: Conversion, kernels: pl.DataFrame, calls: pl.DataFrame) -> pl.Series:
    """Ids rise with time, so a lost launch is near the one before it. With none before it, it preceded the capture."""
    if calls.is_empty():
        return kernels["start_ns"]
    before = (
        calls["connection_id"].search_sorted(kernels["connection_id"].fill_null(0), side="right").cast(pl.Int64) - 1
    )
    is_left_over = (before < 0) & kernels["connection_id"].is_not_null()
    if conversion.tables["steps"].rows:
        conversion.problems.count("warning", "launched_earlier", int(is_left_over.sum()), "kernels")
    placed = (
        calls["call_ns"].gather(before.clip(0)).zip_with(kernels["connection_id"].is_not_null(), kernels["start_ns"])
    )
    return placed.set(is_left_over, None)


def _with_notes(kernels: pl.DataFrame, notes: pl.DataFrame) -> pl.DataFrame:
    calls = kernels.select("kernel_id", "launch_thread", "call_ns").filter(kernels["is_communication"]).sort("call_ns")
    found = calls.join_asof(notes.sort("call_ns"), on="call_ns", by="launch_thread", check_sortedness=False)
    found = found.filter(pl.col("call_ns") <= pl.col("until_ns"))
    found = kernels.select("kernel_id").join(found, on="kernel_id", how="left", maintain_order="left")
    return kernels.with_columns(kernels[name].fill_null(found[name]) for name in _OF_COLLECTIVE)


def _kind() -> pl.Expr:
    def kind_in(text: pl.Expr) -> pl.Expr:
        plain = text.str.to_lowercase().str.replace_all("_", "", literal=True)
        return pl.coalesce(pl.when(plain.str.contains(part)).then(pl.lit(kind)) for part, kind in _KINDS.items())

    return pl.coalesce(kind_in(pl.col("collective")), kind_in(_NAME), pl.lit("collective"))


def _ranks(text: str | None) -> list[int] | None:
    """A long list is written with `...` in the middle, and is then of no use."""
    is_whole = text and re.fullmatch(r"\[\d{1,9}(,\s*\d{1,9})*\]", text)
    return [int(rank) for rank in re.findall(r"\d+", text)] if text and is_whole else None


def _describe(conversion: Conversion, header: dict[str, Any], groups: dict[str, Any]) -> None:
    distributed, devices = section(header, "distributedInfo"), header.get("deviceProperties")
    for device in devices if isinstance(devices, list) else ():
        if isinstance(device, dict) and device.get("id") == (conversion.rank.device or 0) and device.get("name"):
            conversion.rank.facts["chip"] = str(device["name"])
    if host := header.get("host_name"):
        conversion.rank.facts["host"] = str(host)
    configured = distributed.get("pg_config")
    for group in configured if isinstance(configured, list) else ():
        if isinstance(group, dict) and group.get("ranks") and "pg_name" in group:
            groups[str(group["pg_name"])] = {
                "group_name": group.get("pg_desc"),
                "global_ranks": _ranks(str(group["ranks"])),
            }
    metadata = {
        "distributed_args": {key: value for key, value in distributed.items() if key != "pg_config"},
        "parallel_group_info": {name: group for name, group in groups.items() if group["global_ranks"]},
    }
    write_metadata(conversion, metadata)
