"""The text form: `kernel_details.csv` lists the kernels, and the trace ties them to the host or stands in for it."""

from dataclasses import replace
from functools import partial

import polars as pl

from tracelake.errors import InputError
from tracelake.readers.cann.kernel_csv import l2_cache_of, spool_fused_operators, spool_kernel_tables
from tracelake.readers.cann.summaries import with_reported_groups
from tracelake.readers.cann.timeline import Timeline
from tracelake.readers.common.kernels import write_kernels
from tracelake.readers.common.steps import step_of_launch
from tracelake.readers.conversion import Conversion
from tracelake.readers.conversion.spool import Spool
from tracelake.readers.files.trace_file import Trace, read_trace
from tracelake.readers.formats.torch_npu import KERNELS

TRACE = r"trace_view\.json"
# A trace this far from every kernel is on another clock.
_APART_NS = 60 * 10**9
# A script that moves a trace's times passes them through a float, which rounds an epoch time by this much.
_ROUNDING_NS = 500
_START = pl.col("start_ns")


def read_text(conversion: Conversion) -> None:
    spool = spool_kernel_tables(conversion, conversion.files.find(KERNELS)[:1])
    timeline = _read_host(conversion, spool)
    if spool.rows:
        spool_fused_operators(conversion, spool, timeline.operators if timeline else None)
    elif timeline:
        timeline.spool_kernels(spool := conversion.spool())
        if spool.rows:
            conversion.problems.add("warning", "kernels_from", source="the timeline")
    has_steps = spool.rows and spool.gather(lambda rows: rows.select(pl.col("step").max()))["step"].count()
    l2_cache, last_step = l2_cache_of(conversion, conversion.files.find(r"l2_cache\.csv")), None

    def enrich(kernels: pl.DataFrame) -> pl.DataFrame:
        nonlocal last_step
        kernels = l2_cache(with_reported_groups(conversion, timeline.enrich(kernels) if timeline else kernels))
        if has_steps or not timeline:
            return kernels.with_columns(kernels["step"].fill_null(step_of_launch(conversion, kernels["launch_ns"])))
        placed = kernels["launch_ns"].fill_null(kernels["issued_ns"]) if timeline.has_launches else kernels["start_ns"]
        # A kernel without a launch, as of a graph, goes with the kernel before it.
        steps = step_of_launch(conversion, placed)
        earlier = pl.concat([pl.Series("step", [last_step], pl.Int64), steps]).forward_fill().slice(1)
        last_step = earlier[-1]
        return kernels.with_columns(steps.zip_with(placed.is_not_null(), earlier))

    written = write_kernels(conversion, spool, enrich)
    if timeline:
        with conversion.reading(conversion.files.find(TRACE)[0]):
            timeline.write_device(written)


def _read_host(conversion: Conversion, kernels: Spool) -> Timeline | None:
    for name in conversion.files.find(TRACE)[:1]:
        with conversion.reading(name):
            return _read_timeline(conversion, name, kernels)
    return None


def _read_timeline(conversion: Conversion, name: str, kernels: Spool) -> Timeline:
    """A large trace that begins near the kernels is sorted into tables while it is read, and not put on disk first."""
    is_near, early = pl.lit(True), None
    if kernels.rows:
        middle = next(kernels.chunks()).select(_START.quantile(0.5).cast(pl.Int64)).item()
        is_near = _START.is_between(middle - _APART_NS, middle + _APART_NS).any()

    def sieve(trace: Trace, events: pl.DataFrame) -> pl.DataFrame:
        nonlocal early
        if not early and not trace.events.files and events.select(is_near).item():
            early = Timeline(conversion, trace)
        return early.take_early(events) if early else events

    def start(trace: Trace) -> None:
        nonlocal early
        early, trace.events.sieve = None, partial(sieve, trace)

    trace = read_trace(conversion, name, on_start=start)
    is_apart = not early and trace.events.rows and not any(e.select(is_near).item() for e in trace.events.chunks())
    timeline = early or Timeline(conversion, _on_the_clock_of(conversion, kernels, trace) if is_apart else trace)
    timeline.write_host()
    return timeline


def _on_the_clock_of(conversion: Conversion, kernels: Spool, trace: Trace) -> Trace:
    """People make a trace start at 0 for their viewer. The kernels that both files have tell by how much."""
    is_task = pl.col("args").str.contains('"Task Type"', literal=True)
    listed = kernels.gather(lambda rows: rows.group_by("name").agg(_START.min()))
    traced = trace.events.gather(lambda rows: rows.filter(is_task).group_by("name").agg(_START.min()))
    firsts = listed.group_by("name").min().join(traced.group_by("name").min(), on="name").drop_nulls()
    shifts = (firsts["start_ns"] - firsts["start_ns_right"]).sort()
    shift = shifts[len(shifts) // 2] if len(shifts) else 0
    if ((shifts - shift).abs() <= _ROUNDING_NS).sum() <= len(shifts) / 2:
        raise InputError("its times are far from those of the kernel table, so it is probably of another capture")
    if abs(shift) < _APART_NS:
        return trace
    conversion.problems.add("warning", "trace_moved", seconds=shift / 1e9)
    moved = replace(trace, events=conversion.spool(), slack_ns=_ROUNDING_NS)
    for events in trace.events.chunks():
        moved.events.add(events.with_columns(_START + shift))
    return moved
