"""The last stage of every reader of kernels: the same cleaning, classing and numbering, whatever the source."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from tracelake.readers.common.task_kinds import NOT_KERNELS, classified, without_carriers
from tracelake.readers.conversion import Conversion
from tracelake.readers.conversion.clock import DAY_NS
from tracelake.readers.conversion.spool import Spool

SLICE_ROWS = 50_000
SECOND_NS = 10**9
# A core cannot work longer than its kernel lasts. Real ones reach 1.1 times that, or a microsecond more.
_WILD_FACTOR, _WILD_SLACK_NS = 1.5, 2000
_TENSOR_COLUMNS = [f"{side}_{what}" for side in ("input", "output") for what in ("shapes", "types", "formats")]
# Columns of a spooled kernel that start so are counters for `kernel_counters`.
COUNTER = "counter:"
_CONNECTION = pl.col("connection_id")


@dataclass(frozen=True)
class Written:
    """Enough of each kernel to tie other events to it: kernel_id, start_ns, duration_ns, stream, connection_id."""

    kernels: pl.DataFrame
    # The communication operators, with `name` too.
    operators: pl.DataFrame
    # For each connection_id, issued_ns and issue_thread.
    issues: pl.DataFrame


def spool_kernels(conversion: Conversion, spool: Spool, rows: pl.DataFrame, *extra: str) -> None:
    """Set rows aside for `write_kernels`. They keep the `extra` columns that the spool's first rows had."""
    rows = conversion.rank.own(rows)
    whole = rows.drop_nulls(["start_ns", "duration_ns"])
    conversion.problems.count("error", "rows_without_value", rows.height - whole.height, "start or duration")
    rows = conversion.tables.conform("kernels", whole).hstack(whole.select(extra).get_columns())
    spool.add(rows.match_to_schema(spool.schema or rows.schema, missing_columns="insert", extra_columns="ignore"))


def write_kernels(
    conversion: Conversion, spool: Spool, enrich: Callable[[pl.DataFrame], pl.DataFrame] = lambda kernels: kernels
) -> Written:
    """Write spooled kernels in order of time. `enrich` gets each slice, sorted by start, and adds what it knows."""
    written, operators = [pl.DataFrame(schema=_WRITTEN)], [pl.DataFrame(schema={**_WRITTEN, "name": pl.String})]
    issues = _issuing_calls(conversion)
    for kernels in _slices(conversion, spool):
        kernels, carriers = without_carriers(classified(_cleaned(kernels)))
        conversion.tables.write("device_tasks", carriers)
        first = conversion.tables["kernels"].rows
        if kernels.is_empty():
            continue
        kernels = enrich(kernels.with_columns(kernel_id=pl.int_range(first, first + kernels.height)))
        kernels = with_sane_counters(conversion, with_issues(kernels, issues), {})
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
    """A monitor writes a connection_id of 0 for none."""
    named = ["connection_id", pl.col("start_ns").alias("issued_ns"), pl.col("thread").alias("issue_thread")]
    return conversion.tables["api_calls"].gather(lambda rows: _firsts(rows.filter(_CONNECTION > 0).select(named)))


def _firsts(calls: pl.DataFrame) -> pl.DataFrame:
    """Calls that share a connection_id nest, so the first is the launch itself."""
    return calls.sort(_CONNECTION, "issued_ns").filter(_CONNECTION.ne_missing(_CONNECTION.shift()))


def with_issues(tasks: pl.DataFrame, issues: pl.DataFrame) -> pl.DataFrame:
    """Tasks that do not yet say when they were issued take it from the call with their connection_id."""
    ids = tasks["connection_id"]
    calls = _firsts(issues.filter(within(ids)))
    return filled(tasks, ids.to_frame().join(calls, on="connection_id", how="left", maintain_order="left"))


def within(keys: pl.Series) -> pl.Expr:
    """Whether a row can match these keys by its column of that name, so that a block has a small join."""
    return pl.col(keys.name).is_between(keys.min(), keys.max()) if keys.count() else pl.lit(False)


def filled(rows: pl.DataFrame, found: pl.DataFrame) -> pl.DataFrame:
    """The rows, with what they lack taken from the same row of `found`."""
    known = {column.name for column in rows if column.count()}
    return rows.with_columns(rows[more.name].fill_null(more) if more.name in known else more for more in found)


def write_device_tasks(conversion: Conversion, tasks: pl.DataFrame, written: Written) -> None:
    """Write those of a device's tasks that are no kernel, no part of one, and no part of a collective."""
    keys = ("connection_id", "start_ns")
    launches, starts = (written.kernels.select(key).filter(within(tasks[key]))[key] for key in keys)
    # A graph's tasks all share one launch, so copies and events are known by name.
    is_other = pl.col("name").str.contains(NOT_KERNELS)
    is_apart = ~pl.col("connection_id").is_in(launches.implode()).fill_null(False)
    is_kernel = pl.col("start_ns").is_in(starts.implode())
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


def _cleaned(kernels: pl.DataFrame) -> pl.DataFrame:
    blocks = pl.col("blocks")
    # Level 0 writes 0 for what it did not record.
    unknown_time = {
        f"{unit}_ns": pl.when((pl.col(f"{unit}_ns") > 0) | (pl.col(f"{unit}_cycles") == 0)).then(f"{unit}_ns")
        for unit in ("aic", "aiv")
    }
    tensors = {column: pl.col(column).str.strip_chars('"') for column in _TENSOR_COLUMNS}
    for column in ("input_formats", "output_formats"):
        tensors[column] = tensors[column].str.replace_all("FORMAT_", "", literal=True)
    return kernels.with_columns(
        blocks=pl.when(blocks > 0).then(blocks),
        mix_blocks=pl.when(blocks > 0).then("mix_blocks"),
        **unknown_time,
        **tensors,
    )


def with_sane_counters(conversion: Conversion, kernels: pl.DataFrame, pipe_ns: Mapping[str, pl.Expr]) -> pl.DataFrame:
    """A unit's cycle counter sometimes runs wild, which shrinks every ratio. Its pipes' own times are still right.

    `pipe_ns` has the time behind a ratio, where the source gives it more exactly than the ratio does.
    """
    duration = pl.col("duration_ns")
    are_wild = {
        unit: (pl.col(f"{unit}_ns") > _WILD_FACTOR * duration + _WILD_SLACK_NS).fill_null(False)
        for unit in ("aic", "aiv")
        if f"{unit}_ns" in kernels.columns
    }
    if not (count := kernels.select(pl.any_horizontal(False, *are_wild.values()).sum()).item()):
        return kernels
    conversion.problems.count("warning", "counters_wild", count, "kernels")
    mended: dict[str, pl.Expr] = {}
    for unit, is_wild in are_wild.items():
        values = {f"{unit}_ns": duration, f"{unit}_cycles": pl.lit(None)}
        values |= {"cube_utilization": pl.lit(None)} if unit == "aic" else {}
        for ratio in (name for name in kernels.columns if name.startswith(unit) and name.endswith("_ratio")):
            share = pipe_ns.get(ratio, pl.col(ratio) * pl.col(f"{unit}_ns")) / duration
            values[ratio] = pl.when(share <= 1).then(share)
        mended |= {
            name: pl.when(is_wild).then(value).otherwise(name)
            for name, value in values.items()
            if name in kernels.columns
        }
    return kernels.with_columns(**mended)


def _write_counters(conversion: Conversion, kernels: pl.DataFrame) -> None:
    names = {column: column.removeprefix(COUNTER) for column in kernels.columns if column.startswith(COUNTER)}
    if names:
        wide = kernels.select("kernel_id", *(pl.col(column).alias(name) for column, name in names.items()))
        long = wide.unpivot(index="kernel_id", variable_name="counter").drop_nulls()
        conversion.tables.write("kernel_counters", long)
