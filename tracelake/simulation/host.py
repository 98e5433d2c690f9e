"""The host's records of one rank: framework calls, CANN calls and marks."""

import polars as pl
from polars import col, lit

from tracelake.simulation.capture import Recording

_CALL = {
    **dict.fromkeys(("name", "category", "dims", "types"), pl.String),
    **dict.fromkeys(("thread", "start", "end", "sequence", "connection", "correlation", "pair"), pl.Int64),
    **dict.fromkeys(("self_ns", "device_self_ns", "device_ns", "core_ns"), pl.Int64),
}
_FIRST_MARK_CONNECTION = 4_000_000_000
_LONGEST_PREPARATION_NS = 20_000  # At a host's usual pace, only compiling takes longer before a kernel's launch.
_HOST_NS = col("host_end") - col("host_start")

# The framework operator holds a wrapper, which holds the enqueue.
WRAPPER_START = col("host_start") + _HOST_NS * 3 // 10
_WRAPPER_END = col("host_end") - _HOST_NS // 20
ENQUEUE_START = col("host_end") - _HOST_NS * 3 // 10
_ENQUEUE_END = col("host_end") - _HOST_NS // 10
# The start of the CANN call that a device task is tied to.
LAUNCH_START = pl.when(kind="copy").then(col("dequeue_start") + 500).otherwise("launch_start")


def forward_thread(capture: Recording) -> pl.Expr:
    """1 on a backward operator that has a forward one, as PyTorch numbers its threads."""
    return (col("sequence").is_not_null() & (col("thread") != capture.pid)).cast(pl.Int64)


def framework_calls(capture: Recording) -> pl.DataFrame:
    """Operators, queue events, modules and steps. `pair` ties a forward operator to its first backward one."""
    ops, launches = capture.ops.lazy(), capture.launches.lazy()
    launched = col("api").is_not_null()
    device = {"device_ns": col("duration"), "core_ns": col("duration") * col("core").is_not_null()}
    paired = (col("phase").n_unique().over("sequence") == 2) & pl.struct("sequence", "phase").is_first_distinct()
    operators = _calls(
        ops.filter(col("operator").is_not_null()),
        "cpu_op",
        name=col("operator"),
        start=col("host_start"),
        end=col("host_end"),
        sequence=col("sequence"),
        pair=pl.when(paired).then("sequence"),
        dims=col("inputs").str.replace_all(";", ";\r\n", literal=True),
        types=col("input_types").str.replace_many(["DT_BF16", ";"], ["c10::BFloat16", ";\r\n"]),
        self_ns=_HOST_NS - (_WRAPPER_END - WRAPPER_START) * launched,
        **device,
    )
    wrappers = _calls(
        launches.filter(col("kind") != "copy"),
        "cpu_op",
        name=col("api"),
        start=WRAPPER_START,
        end=_WRAPPER_END,
        connection=col("connection"),
        self_ns=_WRAPPER_END - WRAPPER_START,
        device_self_ns=col("duration"),
        **device,
    )
    queued = {"correlation": col("index") + 1}
    enqueues = _calls(
        launches, "enqueue", name="Enqueue@" + col("api"), start=ENQUEUE_START, end=_ENQUEUE_END, **queued
    )
    dequeues = _calls(
        launches,
        "dequeue",
        name="Dequeue@" + col("api"),
        thread=lit(capture.dequeue_thread),
        start=col("dequeue_start"),
        end=col("dequeue_end"),
        **queued,
    )
    # A copy has no wrapper, so its operator keeps all the time.
    copy = col("name") == "aten::copy_"
    operators = operators.with_columns(
        self_ns=pl.when(copy).then(col("end") - col("start")).otherwise("self_ns"),
        device_self_ns=pl.when(copy).then("device_ns"),
    )
    parts = [operators, wrappers, enqueues, dequeues]
    if capture.job.modules:
        parts += [_modules(ops, lit("TransformerLayer"), 1_500), _modules(ops, col("block"), 750)]
    if capture.job.step_marks:
        name = pl.format("ProfilerStep#{}", "step")
        parts.append(_calls(capture.steps.lazy(), "cpu_op", name=name, thread=lit(capture.pid)))
    return pl.concat(parts).collect()


def cann_calls(capture: Recording) -> pl.DataFrame:
    ops, launches = capture.ops.lazy(), capture.launches.lazy()
    tasks = launches.filter(col("kind") != "copy")
    compiles = col("launch_start") - col("dequeue_start") > _LONGEST_PREPARATION_NS * capture.job.host_pace
    compiles &= any(fault.kind == "compile" for fault in capture.job.faults)
    acl_name = (
        pl.when(kind="copy")
        .then(lit("aclrtMemcpyAsync"))
        .when(kind="comm")
        .then("op_type")
        .when(compiles)
        .then(lit("aclopCompileAndExecute"))
        .otherwise("api")
    )

    def level(rows: pl.LazyFrame, name: str, call: pl.Expr, start: pl.Expr, margin_ns: int) -> pl.LazyFrame:
        on_host = col("api").is_null()
        return rows.select(
            level=lit(name),
            name=call,
            item=pl.coalesce("name", lit("0")) if name == "node" else lit("0"),
            thread=pl.when(on_host).then("thread").otherwise(capture.dequeue_thread),
            start=start,
            end=pl.when(on_host).then("host_end").otherwise("dequeue_end") - margin_ns,
            connection=3 * col("index") + 100 + ("acl", "node", "runtime").index(name),
        )

    syncs = ops.filter(col("kind").is_in(["sync", "item"]))
    parts = [
        level(launches, "acl", acl_name, col("dequeue_start") + 500, 200),
        level(syncs, "acl", lit("aclrtSynchronizeStream"), col("host_start") + 500, 200),
        level(tasks, "node", lit("launch"), col("launch_start"), 400),
    ]
    if capture.job.level == 2:
        runtime = pl.when(kind="comm").then(lit("FftsPlusTaskLaunch")).otherwise(lit("KernelLaunchWithHandle"))
        parts.append(level(tasks, "runtime", runtime, col("launch_start") + 200, 600))
    return pl.concat(parts).sort("connection").collect()


def marks(capture: Recording) -> pl.DataFrame:
    """An mstx range round the forward and the backward pass of each microbatch, on the host and on the device."""
    passes = capture.launches.lazy().filter(col("phase").is_not_null() & capture.job.marks)
    on_stream = col("role").ne_missing("dp")
    return (
        passes.group_by("step", "microbatch", "phase", maintain_order=True)
        .agg(
            start=col("host_start").min() - 1_800,
            end=col("host_end").max() + 1_800,
            device_start=col("start").filter(on_stream).min() - 500,
            device_end=col("end").filter(on_stream).max() + 500,
        )
        .drop_nulls()
        .with_columns(name=col("phase") + "_step", connection=pl.int_range(pl.len()) + _FIRST_MARK_CONNECTION)
        .collect()
    )


def _modules(ops: pl.LazyFrame, module: pl.Expr, margin_ns: int) -> pl.LazyFrame:
    spans = (
        ops.with_columns(name=pl.format("nn.Module: {}_{}", module, col("layer") - col("layer").min()))
        .drop_nulls("name")
        .group_by("step", "microbatch", "name", "thread", maintain_order=True)
        .agg(start=col("host_start").min() - margin_ns, end=col("host_end").max() + margin_ns)
    )
    return _calls(spans, "python_function", name=col("name"))


def _calls(rows: pl.LazyFrame, category: str, **given: pl.Expr) -> pl.LazyFrame:
    values = {"category": lit(category), **{name: col(name) for name in ("thread", "start", "end")}, **given}
    return rows.select(values.get(name, lit(None)).cast(dtype).alias(name) for name, dtype in _CALL.items())
