"""The last stage of every reader of kernels: the same cleaning, classing and numbering, whatever the source."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from tracelake.readers.common.task_kinds import NOT_KERNELS
from tracelake.readers.conversion import Conversion
from tracelake.readers.conversion.clock import DAY_NS
from tracelake.readers.conversion.spool import Spool

SLICE_ROWS = 50_000
SECOND_NS = 10**9
_COMMUNICATION_CORES = ["HCCL", "COMMUNICATION"]
_TENSOR_COLUMNS = [f"{side}_{what}" for side in ("input", "output") for what in ("shapes", "types", "formats")]
# Columns of a spooled kernel that start so are counters for `kernel_counters`.
COUNTER = "counter:"


@dataclass(frozen=True)
class Written:
    """Enough of each kernel to tie other events to it: kernel_id, start_ns, duration_ns, stream, connection_id."""

    kernels: pl.DataFrame
    # The communication operators, with `name` too.
    operators: pl.DataFrame
    # For each connection_id, issued_ns and issue_thread.
    issues: pl.DataFrame


def spool_kernels(conversion: Conversion, spool: Spool, rows: pl.DataFrame, *extra: str) -> None:
    """Set rows aside for `write_kernels`. They keep the `extra` columns, which all rows of a spool must share."""
    rows = conversion.rank.own(rows)
    whole = rows.drop_nulls(["start_ns", "duration_ns"])
    conversion.problems.count("error", "rows_without_value", rows.height - whole.height, "start or duration")
    spool.add(conversion.tables.conform("kernels", whole).hstack(whole.select(extra).get_columns()))


def write_kernels(
    conversion: Conversion, spool: Spool, enrich: Callable[[pl.DataFrame], pl.DataFrame] = lambda kernels: kernels
) -> Written:
    """Write spooled kernels in order of time. `enrich` gets each slice, sorted by start, and adds what it knows."""
    written, operators = [pl.DataFrame(schema=_WRITTEN)], [pl.DataFrame(schema={**_WRITTEN, "name": pl.String})]
    issues = _issuing_calls(conversion)
    for kernels in _slices(conversion, spool):
        kernels, carriers = _without_carriers(_classified(kernels))
        conversion.tables.write("device_tasks", carriers)
        first = conversion.tables["kernels"].rows
        kernels = with_issues(
            enrich(kernels.with_columns(kernel_id=pl.int_range(first, first + kernels.height))), issues
        )
        devices = kernels["device"].drop_nulls().unique().sort()
        if len(devices) > 1:
            conversion.problems.add("warning", "several_devices", devices=devices.to_list())
        elif len(devices):
            conversion.rank.note_device(devices[0], trust=4)
        device = pl.col("device").fill_null(pl.lit(conversion.rank.device))
        conversion.tables.write("kernels", kernels.with_columns(device))
        _write_counters(conversion, kernels)
        written.append(kernels.select(_WRITTEN.names()))
        operators.append(kernels.filter("is_communication").select(*_WRITTEN.names(), "name"))
    return Written(pl.concat(written), pl.concat(operators), issues)


_WRITTEN = pl.Schema(dict.fromkeys(["kernel_id", "start_ns", "duration_ns", "stream", "connection_id"], pl.Int64))


def _issuing_calls(conversion: Conversion) -> pl.DataFrame:
    """Calls that share a connection_id nest, so the first is the launch itself. A monitor writes 0 for none."""
    named = ["connection_id", pl.col("start_ns").alias("issued_ns"), pl.col("thread").alias("issue_thread")]
    calls = conversion.tables["api_calls"].gather(lambda rows: rows.filter(pl.col("connection_id") > 0).select(named))
    return calls.sort("issued_ns").unique("connection_id", keep="first")


def with_issues(tasks: pl.DataFrame, issues: pl.DataFrame) -> pl.DataFrame:
    """Tasks that do not yet say when they were issued take it from the call with their connection_id."""
    ids = tasks["connection_id"]
    near = issues.filter(pl.col("connection_id").is_between(ids.min(), ids.max())) if ids.count() else issues.clear()
    return filled(tasks, ids.to_frame().join(near, on="connection_id", how="left", maintain_order="left"))


def filled(rows: pl.DataFrame, found: pl.DataFrame) -> pl.DataFrame:
    """The rows, with what they lack taken from the same row of `found`."""
    return rows.with_columns(rows.get_column(more.name, default=more).fill_null(more) for more in found)


def write_device_tasks(conversion: Conversion, tasks: pl.DataFrame, written: Written) -> None:
    """Write those of a device's tasks that are no kernel, no part of one, and no part of a collective."""
    launches = written.kernels["connection_id"].drop_nulls()
    # A graph's tasks all share one launch, so copies and events are known by name.
    is_other = pl.col("name").str.contains(NOT_KERNELS)
    is_apart = ~pl.col("connection_id").is_in(launches.implode()).fill_null(False)
    is_kernel = pl.col("start_ns").is_in(written.kernels["start_ns"].implode())
    others = tasks.filter(is_other | (is_apart & ~is_kernel))
    conversion.tables.write("device_tasks", with_issues(others, written.issues))


def _slices(conversion: Conversion, spool: Spool) -> Iterator[pl.DataFrame]:
    if not spool.rows:
        return
    start, duration = pl.col("start_ns"), pl.col("duration_ns")
    times = spool.gather(lambda rows: rows.select(start, duration)).sort(start)
    low, high = _capture_bounds(times["start_ns"], conversion.clock.declared_window)
    is_plausible = start.is_between(low, high) & duration.is_between(0, high - low + DAY_NS)
    starts = times.filter(is_plausible)["start_ns"]
    conversion.problems.count("warning", "events_set_aside", times.height - len(starts), "kernels")
    if starts.is_empty():
        return
    cuts = [*starts.gather_every(SLICE_ROWS).unique(maintain_order=True), starts[-1] + 1]
    for first, after in pairwise(cuts):
        kernels = spool.where(is_plausible & (start >= first) & (start < after))
        yield kernels.sort("start_ns", "duration_ns", "name", maintain_order=True)


def _capture_bounds(starts: pl.Series, declared: tuple[int, int] | None) -> tuple[int, int]:
    """Where a kernel can plausibly start: well around the middle four fifths, or within the declared collection."""
    stamped = starts.filter(starts > 0)
    # A clock that starts with the capture may truly read 0.
    floor = 0 if stamped.is_empty() or stamped[0] < 60 * SECOND_NS else 1
    stamped = starts if stamped.is_empty() else stamped
    margin = max(len(stamped) // 10, min(1, (len(stamped) - 1) // 4))
    first, last = stamped[margin], stamped[-1 - margin]
    span = last - first
    if declared and declared[0] <= first and last <= declared[1]:
        (first, last), slack = declared, max(span, SECOND_NS)
    else:
        slack = max(10 * span, 30 * SECOND_NS)
    return max(floor, first - slack), min(last + slack, 2**62)


def _classified(kernels: pl.DataFrame) -> pl.DataFrame:
    core, name, op_type, blocks = pl.col("core").str.to_uppercase(), pl.col("name"), pl.col("op_type"), pl.col("blocks")
    # The recorded type decides. The name does only where there is none, or for a collective run by the AI CPU.
    is_communication = (
        core.is_in(_COMMUNICATION_CORES)
        | op_type.str.starts_with("hcom_")
        | (core.is_null() & name.str.contains("(^|/)hcom_[^/]*$"))
        | name.str.contains("A(iv|icpu)Kernel$")
    ).fill_null(False)
    # Level 0 writes 0 for what it did not record.
    unknown_time = {
        f"{unit}_ns": pl.when((pl.col(f"{unit}_ns") > 0) | (pl.col(f"{unit}_cycles") == 0)).then(f"{unit}_ns")
        for unit in ("aic", "aiv")
    }
    tensors = {column: pl.col(column).str.strip_chars('"') for column in _TENSOR_COLUMNS}
    for column in ("input_formats", "output_formats"):
        tensors[column] = tensors[column].str.replace_all("FORMAT_", "", literal=True)
    return kernels.with_columns(
        # MindSpore puts the launching operator before the name by which the other files know a collective.
        name=name.str.replace(r"^.*/(hcom_[^/]*)$", "$1"),
        is_communication=is_communication,
        core=pl.when(is_communication).then(pl.lit("COMMUNICATION")).otherwise(core),
        blocks=pl.when(blocks > 0).then(blocks),
        mix_blocks=pl.when(blocks > 0).then("mix_blocks"),
        **unknown_time,
        **tensors,
    )


def _without_carriers(kernels: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Recent CANN lists the device kernel behind a collective beside the operator, which would count it twice."""
    is_named_so = kernels["name"].str.contains("A(iv|icpu)Kernel$").fill_null(False)
    if not is_named_so.any():
        return kernels, kernels.clear()
    start, end = pl.col("start_ns"), pl.col("start_ns") + pl.col("duration_ns")
    is_operator = pl.col("is_communication") & ~pl.lit(is_named_so)
    running_until = pl.when(is_operator).then(end).cum_max().forward_fill()
    next_start = pl.when(is_operator).then(start).backward_fill()
    overlaps = ((running_until > start) | (next_start < end)).fill_null(False)
    is_carrier = is_named_so & kernels.select(overlaps).to_series()
    return kernels.filter(~is_carrier), kernels.filter(is_carrier)


def _write_counters(conversion: Conversion, kernels: pl.DataFrame) -> None:
    names = {column: column.removeprefix(COUNTER) for column in kernels.columns if column.startswith(COUNTER)}
    if names:
        wide = kernels.select("kernel_id", *(pl.col(column).alias(name) for column, name in names.items()))
        long = wide.unpivot(index="kernel_id", variable_name="counter").drop_nulls()
        conversion.tables.write("kernel_counters", long)
