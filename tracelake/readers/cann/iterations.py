"""The training trace. The iterations of a device's main graph are its steps."""

import re

import polars as pl

from tracelake.readers.cann.names import Exports
from tracelake.readers.common.steps import step_of_launch
from tracelake.readers.conversion import Conversion
from tracelake.readers.files.csv_table import CsvTable
from tracelake.readers.files.trace_file import Trace, arguments, read_trace
from tracelake.readers.files.values import instant_ns, whole

_KEY = ["model_id", "iteration"]
_START, _END = pl.col("start_ns"), pl.col("end_ns")


def read_iterations(conversion: Conversion, exports: Exports) -> None:
    """Each old file repeats all iterations of its model, so they are made unique."""
    tables, traces = exports.take("step_trace.csv"), exports.take("step_trace.json")
    found = []
    for name in tables:
        with conversion.reading(name):
            found += _of_csv(conversion, name)
    # A merged file does not say which device an iteration belongs to, except through its pid.
    for name in () if found else traces:
        with conversion.reading(name):
            found.append(_of_trace(conversion, read_trace(conversion, name), is_merged="/timeline/" not in name))
    if found:
        write_iterations(conversion, *(pl.concat(frames, how="diagonal") for frames in zip(*found, strict=True)))


def write_traced_iterations(conversion: Conversion, trace: Trace) -> None:
    if not conversion.tables["reported_iterations"].rows:
        write_iterations(conversion, *_of_trace(conversion, trace, is_merged=False))


def write_iterations(conversion: Conversion, iterations: pl.DataFrame, reductions: pl.DataFrame) -> None:
    iterations = conversion.tables.conform("reported_iterations", conversion.rank.own(iterations))
    iterations = iterations.unique(_KEY, keep="first").sort("end_ns")
    conversion.tables.write("reported_iterations", iterations)
    conversion.tables.write("iteration_reductions", reductions.unique(maintain_order=True))
    if iterations.is_empty():
        return
    models = iterations.group_by("model_id").agg(trains=pl.col("backward_end_ns").count() > 0, ns=(_END - _START).sum())
    main = models.sort("trains", "ns", "model_id")["model_id"][-1]
    if models.height > 1:
        conversion.problems.add("warning", "iterations_as_steps", count=models.height, model=main)
    # A step begins where the one before it ended, so that the data augmentation between them belongs to it.
    follows = pl.col("iteration").diff() == 1
    steps = iterations.filter(pl.col("model_id").eq_missing(main)).select(
        "end_ns", step="iteration", start_ns=pl.when(follows).then(_END.shift(1) + 1).otherwise(_START)
    )
    conversion.tables.write("steps", steps.drop_nulls())


def with_steps(conversion: Conversion, kernels: pl.DataFrame) -> pl.DataFrame:
    return kernels.with_columns(kernels["step"].fill_null(step_of_launch(conversion, kernels["start_ns"])))


def _of_csv(conversion: Conversion, name: str) -> list[tuple[pl.DataFrame, pl.DataFrame]]:
    table = CsvTable(conversion, name, "reported_iterations")

    def columns(prefix: str) -> list[pl.Expr]:
        return [table.file.decimal_text(column) for column in table.others if column.startswith(prefix)]

    found = []
    for rows in table.blocks():
        rows = conversion.rank.own(
            rows if "model_id" in rows.columns else rows.with_columns(model_id=pl.lit(None, pl.Int64))
        )
        lengths = [_END - whole(length, 1000) for length in columns("~iterationtime")]
        rows = rows.with_columns(start_ns=lengths[0] if lengths else pl.lit(None, pl.Int64))
        # The two columns repeat for each collective.
        reductions = [
            rows.select(*_KEY, start_ns=_instant(conversion, start), duration_ns=whole(duration, 1000))
            for start, duration in zip(columns("~reducestart"), columns("~reduceduration"), strict=False)
        ]
        reduced = pl.concat(reductions).drop_nulls(["start_ns", "duration_ns"]) if reductions else pl.DataFrame()
        found.append((rows, reduced))
    return found


def _of_trace(conversion: Conversion, trace: Trace, *, is_merged: bool) -> tuple[pl.DataFrame, pl.DataFrame]:
    labels = ((tid, re.search(r"Model ID:\s*(\d{1,10})", label)) for (_, tid), label in trace.threads.items())
    models = {tid: int(found[1]) for tid, found in labels if found and tid is not None}
    events = trace.events.gather(lambda rows: rows.filter(pl.col("cat").is_in(["Iteration Time", "Reduce"]), ph="X"))
    events = arguments(events, iteration="Iteration ID", forward="FP Start", backward="BP End").with_columns(
        iteration=whole(pl.col("iteration")),
        model_id=pl.col("tid").replace_strict(models, default=None, return_dtype=pl.Int64),
        forward_start_ns=_instant(conversion, pl.col("forward")),
        backward_end_ns=_instant(conversion, pl.col("backward")),
        end_ns=_START + pl.col("duration_ns"),
    )
    if is_merged:
        events = conversion.rank.own(events.with_columns(device=pl.col("pid") & 31))
    return events.filter(cat="Iteration Time"), events.filter(cat="Reduce").select(*_KEY, "start_ns", "duration_ns")


def _instant(conversion: Conversion, microseconds: pl.Expr) -> pl.Expr:
    time = instant_ns(microseconds)
    return conversion.clock.on_epoch(pl.when(time > 0).then(time))
