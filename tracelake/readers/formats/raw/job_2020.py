"""The job profiling of 2020, which the vendor's exporter no longer reads. Its times count from the device's start."""

import polars as pl

from tracelake.readers.cann.iterations import with_steps, write_iterations
from tracelake.readers.common.kernels import spool_kernels, write_kernels
from tracelake.readers.common.task_kinds import collective_type
from tracelake.readers.conversion import Conversion
from tracelake.readers.formats.raw.collection import Clock
from tracelake.readers.formats.raw.device import hwts_tasks
from tracelake.readers.formats.raw.streams import Streams, paired

_CLOCK = Clock(0, 0, 100)
# Task ids from here on are unique; the streams that the framework names are not the hardware's.
_UNIQUE_TASKS = 25_000
_ITERATION_END = 255
_LINE, _TAG = pl.col("line"), pl.col("tag")
# MindSpore's own codes.
_DATA_TYPES = {"30": "BOOL", "32": "INT8", "33": "INT16", "34": "INT32", "35": "INT64", "42": "FLOAT16", "43": "FLOAT"}
_DATA_TYPES |= {"31": "INT32", "40": "FLOAT"}


def read(conversion: Conversion) -> None:
    conversion.rank.facts |= {"format": "msprof-2020", "chip": "Ascend910"}
    streams, spool = Streams(conversion), conversion.spool()
    collectives = _read_training_trace(conversion, streams)
    tasks = _CLOCK.spans(hwts_tasks(conversion, streams, r"hwts\.log\.data\..*"))
    spool_kernels(conversion, spool, _within_log(conversion, collectives, tasks))
    tasks = tasks.with_columns(key=_task_key()).join(_named_tasks(streams), on="key", how="left")
    spool_kernels(conversion, spool, tasks.drop_nulls("name").with_columns(core=pl.lit("AI_CORE")))
    write_kernels(conversion, spool, lambda kernels: with_steps(conversion, kernels))
    unnamed = tasks.filter(pl.col("name").is_null())
    conversion.tables.write("device_tasks", unnamed)
    conversion.problems.count("warning", "raw_unnamed", unnamed.height, "device task")
    _read_preprocessing(conversion, streams)
    streams.report_unread()


def _within_log(conversion: Conversion, collectives: pl.DataFrame, tasks: pl.DataFrame) -> pl.DataFrame:
    """After the task log's end, steps of collectives alone would show their computing as idle time."""
    start = pl.col("start_ns")
    last = tasks.select((start + pl.col("duration_ns")).max()).item()
    # An iteration may end in a collective, so a log that reaches the last one is whole.
    is_logged = (start <= last) | (pl.col("iteration_start_ns").max() <= last) if tasks.height else pl.lit(False)
    covered = collectives.filter(is_logged)
    conversion.problems.count("warning", "raw_log_short", collectives.height - covered.height, "collective")
    return covered


def _task_key() -> pl.Expr:
    task = pl.col("task_id")
    return pl.when(task >= _UNIQUE_TASKS).then(task).otherwise(task + (pl.col("stream") + 1) * 2**16)


def _named_tasks(streams: Streams) -> pl.DataFrame:
    pattern = r"^(?<name>\S+) (?<blocks>\d{1,9}) (?<task_id>\d{1,9}) (?<stream>\d{1,9})"
    tasks = _fields(streams.lines(r"Framework\..*\.task_desc_info\..*"), pattern, "blocks", "task_id", "stream")

    def listed(side: str, field: str, names: dict[str, str]) -> pl.Expr:
        values = pl.element().str.extract(":(.*)").str.strip_chars('"').replace(names)
        return _LINE.str.extract_all(rf"\b{side}_{field}:\S*").list.eval(values).list.join(";")

    graph = streams.lines(r"Framework\..*\.graph_desc_info\..*").select(
        *(
            listed(side, field, _DATA_TYPES if field == "data_type" else {}).alias(f"{side}_{column}")
            for side in ("input", "output")
            for column, field in {"shapes": "shape", "types": "data_type", "formats": "format"}.items()
        ),
        name=_LINE.str.extract(r"op_name:(\S+)"),
        op_type=_LINE.str.extract(r"op_type:(\S+)"),
    )
    named = tasks.select("name", "blocks", key=_task_key()).unique("key", keep="last")
    return named.join(graph.unique("name", keep="last"), on="name", how="left")


def _read_training_trace(conversion: Conversion, streams: Streams) -> pl.DataFrame:
    """Writes the iterations, and gives their collectives as kernels."""
    layout = {"tag": (0, "i8"), "stream": (10, "u2"), "ticks": (12, "i8")}
    marks = streams.records(r"training_trace\..*", 20, layout)
    opens, time = (_TAG > _ITERATION_END) | (_TAG < 0), _CLOCK.ns(pl.col("ticks"))
    marks = marks.with_columns(iteration=opens.cum_sum().cast(pl.Int64)).filter(pl.col("iteration") > 0)
    iterations = marks.group_by("iteration").agg(
        start_ns=time.filter(opens).min(),
        forward_start_ns=time.filter(_TAG == 1).min(),
        backward_end_ns=time.filter(_TAG == 2).max(),
        end_ns=time.filter(_TAG == _ITERATION_END).max(),
    )
    conversion.problems.count("warning", "raw_unpaired", iterations["end_ns"].null_count(), "iteration")
    edges = marks.filter(_TAG.is_between(3, _ITERATION_END - 1)).with_columns(
        is_end=_TAG & 1 == 0, pair=(_TAG + 1) // 2
    )
    collectives = _CLOCK.spans(paired(conversion, edges, ["iteration", "pair"], "collective"))
    write_iterations(conversion, iterations.drop_nulls("end_ns"), collectives)
    names = _fields(streams.lines(r"Framework\..*\.point\..*"), r"^(?<tag>\d{1,9}) (?<name>\S+)", "tag").unique("tag")
    starts = iterations.select("iteration", iteration_start_ns="start_ns")
    named = collectives.join(names, on="tag", how="left").join(starts, on="iteration", how="left")
    return named.with_columns(core=pl.lit("COMMUNICATION"), op_type=collective_type(pl.col("name")))


def _read_preprocessing(conversion: Conversion, streams: Streams) -> None:
    pattern = r"tickBeforeRun=(?<ticks>\d{1,17}).*tickAfterRun=(?<end_ticks>\d{1,17})"
    pattern += r".*dispatchTime=(?<dispatch>\d{1,15}).*totalTime=(?<total>\d{1,15})"
    lines = streams.lines(r"DATA_PREPROCESS\.dev\.AICPU\.\d+")
    operators = _CLOCK.spans(_fields(lines, pattern, "ticks", "end_ticks", "dispatch", "total"))
    times = {"dispatch_ns": pl.col("dispatch") * 1000, "total_ns": pl.col("total") * 1000}
    conversion.tables.write("ai_cpu_operators", operators.select(time_ns="start_ns", task_ns="duration_ns", **times))
    pattern = r"^\[(?<us>\d{1,15})\] (?<action>[^,]+), source:(?<source>[^,]*),.*size:(?<queue_size>\d{1,9})"
    events = _fields(streams.lines(r"DATA_PREPROCESS\.dev\.(TDT|DP)\.\d+"), pattern, "us", "queue_size")
    conversion.tables.write("preprocessing_events", events.with_columns(time_ns=pl.col("us") * 1000))


def _fields(lines: pl.DataFrame, pattern: str, *numbers: str) -> pl.DataFrame:
    fields = lines.select(_LINE.str.extract_groups(pattern)).unnest("line").drop_nulls()
    return fields.with_columns(pl.col(numbers).cast(pl.Int64, strict=False))
