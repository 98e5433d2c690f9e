"""The text form: `kernel_details.csv` lists the kernels, and the trace ties them to the host or stands in for it."""

from dataclasses import replace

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
            return _TraceReader(conversion, kernels).read(name)
    return None


class _TraceReader:
    """A large trace that begins near the kernels is sorted into tables while it is read, and not put on disk first."""

    def __init__(self, conversion: Conversion, kernels: Spool) -> None:
        self._conversion, self._kernels = conversion, kernels
        self._early: Timeline | None = None
        self._near = pl.lit(True)
        if kernels.rows:
            middle = next(kernels.chunks()).select(_START.quantile(0.5).cast(pl.Int64)).item()
            self._near = _START.is_between(middle - _APART_NS, middle + _APART_NS)

    def read(self, name: str) -> Timeline:
        trace = read_trace(self._conversion, name, sieve=self._sieve)
        if not (timeline := self._begun(trace)):
            if trace.events.rows and not any(map(self._are_near, trace.events.chunks())):
                trace = _on_the_clock_of(self._conversion, self._kernels, trace)
            timeline = Timeline(self._conversion, trace)
        timeline.write_host()
        return timeline

    def _sieve(self, trace: Trace, events: pl.DataFrame) -> pl.DataFrame:
        if not self._begun(trace) and not trace.events.files and self._are_near(events):
            self._early = Timeline(self._conversion, trace)
        return timeline.take_early(events) if (timeline := self._begun(trace)) else events

    def _begun(self, trace: Trace) -> Timeline | None:
        return self._early if self._early and self._early.trace is trace else None

    def _are_near(self, events: pl.DataFrame) -> bool:
        return bool(events.select(self._near.any()).item())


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
