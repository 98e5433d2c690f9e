"""A raw PROF folder's kernels, tasks, calls and iterations."""

import polars as pl

from tracelake.errors import InputError
from tracelake.readers.cann.iterations import with_steps, write_iterations
from tracelake.readers.common.kernels import COUNTER, spool_kernels, with_issues, write_kernels
from tracelake.readers.common.task_kinds import collective_type, core_of
from tracelake.readers.conversion import Conversion
from tracelake.readers.formats.raw import device
from tracelake.readers.formats.raw.collection import Clock, Collection
from tracelake.readers.formats.raw.counters import with_hwts_counters, with_stars_counters
from tracelake.readers.formats.raw.host import Host
from tracelake.readers.formats.raw.streams import Streams, paired

_STARS_CHIPS, _HWTS_CHIPS = (5, 7, 8, 11), (1, 2, 3, 4)
_IDS = ["stream", "task_id"]
# The two clocks agree to some microseconds, so a task can seem to start before it was sent.
_CLOCK_SLACK_NS = 20_000_000
_MARKS = {"start_ns": (0, 60000), "forward_start_ns": (2,), "backward_end_ns": (3,), "end_ns": (1, 4, 60001)}


def decode(conversion: Conversion) -> None:
    streams, collection = Streams(conversion), Collection(conversion)
    host, folder = Host(streams), conversion.files.relative(conversion.dump.path)
    with conversion.reading(folder):
        if conversion.rank.owns_host and host.calls.height:
            # A call that began before collection did is stamped 0.
            calls = host.calls.filter(pl.col("ticks").is_between(1, "end_ticks"))
            conversion.problems.count("warning", "events_set_aside", host.calls.height - calls.height, "api_calls")
            conversion.tables.write("api_calls", collection.host_clock.spans(calls))
    with conversion.reading(folder):
        if streams.has(f"{device.STARS}|{device.HWTS}"):
            _decode_device(conversion, streams, collection, host)
    streams.report_unread()


def _decode_device(conversion: Conversion, streams: Streams, collection: Collection, host: Host) -> None:
    if collection.platform not in (*_STARS_CHIPS, *_HWTS_CHIPS):
        raise InputError(f"the records of this chip (platform {collection.platform}) need the vendor's exporter")
    is_stars, clock, is_wide = collection.platform in _STARS_CHIPS, collection.device_clock, host.has_wide_streams
    _write_iterations(conversion, device.step_marks(streams), clock)
    ran = (
        device.stars_tasks(conversion, streams, is_wide=is_wide) if is_stars else device.hwts_tasks(conversion, streams)
    )
    sent = host.tasks(conversion.dump.device)
    sent_ns = collection.host_clock.ns(pl.col("ticks")) - _CLOCK_SLACK_NS if sent.height else pl.col("ticks")
    # Ids wrap, and a graph replays them: a task is the last one sent under its ids.
    tasks = (
        clock.spans(ran)
        .sort("start_ns")
        .join_asof(
            sent.with_columns(start_ns=sent_ns).drop("ticks").sort("start_ns"),
            on="start_ns",
            by=_IDS,
            check_sortedness=False,
        )
    )
    kernels, others = _kernels_and_others(conversion, tasks)
    if collection.switches.get("ai_core_profiling_mode") != "sample-based":
        if is_stars:
            kernels = with_stars_counters(kernels, device.stars_counters(streams, is_wide=is_wide), collection)
        else:
            kernels = with_hwts_counters(kernels, device.hwts_counters(streams), collection)
    spool = conversion.spool()
    spool_kernels(conversion, spool, kernels, *(name for name in kernels.columns if name.startswith(COUNTER)))
    written = write_kernels(conversion, spool, lambda rows: with_steps(conversion, rows))
    conversion.tables.write("device_tasks", with_issues(others, written.issues))


def _kernels_and_others(conversion: Conversion, tasks: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    is_sub_task, end = pl.col("context_id").is_not_null(), pl.col("start_ns") + pl.col("duration_ns")
    # A task that has sub-tasks is reported by them.
    next_sub_task = pl.when(is_sub_task).then("start_ns").backward_fill().over(_IDS)
    tasks = tasks.filter(is_sub_task | (next_sub_task > end).fill_null(True))
    by_kind = core_of(pl.coalesce("kind", "entry"))
    is_collective = (pl.col("core") == "COMMUNICATION") | pl.col("operator").str.contains("^(hcom_|Hccl)")
    tasks = tasks.with_columns(
        name=pl.coalesce("operator", "kernel"),
        ran_on=pl.coalesce("sub_core", by_kind),
        is_collective=is_collective.fill_null(False),
    )
    is_chore = (pl.col("ran_on") == "AI_CPU") & pl.col("name").is_null()
    is_kernel = pl.col("ran_on").is_not_null() & ~is_chore & ~pl.col("is_collective")
    kernels = tasks.filter(is_kernel).with_columns(core=pl.coalesce("core", "ran_on"))
    conversion.problems.count("warning", "raw_unnamed", kernels["name"].null_count(), "kernel")
    collectives = _collectives(tasks.filter("is_collective"))
    if collectives.height:
        conversion.problems.add("warning", "raw_communication")
    others = tasks.filter(~is_kernel, ~pl.col("is_collective")).with_columns(name=pl.coalesce("kind", "entry"))
    return pl.concat([kernels, collectives], how="diagonal").with_row_index("row"), others


def _collectives(tasks: pl.DataFrame) -> pl.DataFrame:
    """A launch's tasks on the stream that it used first. The other streams begin by waiting for that one."""
    main = tasks.filter(pl.col("stream") == pl.col("stream").sort_by("order").first().over("connection_id"))
    # A graph runs the same tasks again in each iteration.
    main = main.with_columns(run=pl.int_range(pl.len()).over("connection_id", "task_id", "context_id"))
    start, end = pl.col("start_ns").min(), (pl.col("start_ns") + pl.col("duration_ns")).max()
    spans = main.group_by("connection_id", "run", "name").agg(start, pl.col("stream").first(), duration_ns=end - start)
    return spans.drop("run").with_columns(core=pl.lit("COMMUNICATION"), op_type=collective_type(pl.col("name")))


def _write_iterations(conversion: Conversion, marks: pl.DataFrame, clock: Clock) -> None:
    mark, time, key = pl.col("mark"), clock.ns(pl.col("ticks")), ["model_id", "iteration"]
    marks = marks.with_columns(pl.when(pl.col("model_id").is_between(0, 2**32 - 2)).then("model_id"))
    instants = {name: time.filter(mark.is_in(codes)) for name, codes in _MARKS.items()}
    iterations = marks.group_by(key).agg(
        **{name: times.max() if name.endswith("end_ns") else times.min() for name, times in instants.items()}
    )
    edges = marks.filter(mark.is_between(10000, 19999)).with_columns(is_end=mark & 1 == 1, pair=mark // 2)
    reductions = clock.spans(paired(conversion, edges, [*key, "stream", "pair"], "all-reduce"))
    write_iterations(conversion, iterations.drop_nulls("end_ns"), reductions)
