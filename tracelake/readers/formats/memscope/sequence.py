"""Where each event stands among the others: its position, step and operator."""

import polars as pl
from polars import col

from tracelake.errors import InputError
from tracelake.readers.conversion import Conversion

SEQUENCE_COLUMNS = ("event_id", "time_ns", "process", "thread", "event", "type", "name")


def in_sequence(conversion: Conversion, events: pl.DataFrame) -> pl.DataFrame:
    """The new columns, in the order of the rows given."""
    order = ["process", "event_id"]
    if events["event_id"].has_nulls() or events["event_id"].is_duplicated().any():
        if events["time_ns"].null_count() == events.height:
            raise InputError("neither its IDs nor its timestamps can put its events in order")
        conversion.problems.add("warning", "memory_ids_repeat")
        order = ["process", "time_ns", "event_id"]
    if (processes := events["process"].n_unique()) > 1:
        conversion.problems.add("warning", "memory_several_processes", count=processes)
    ordered = events.with_row_index("row").sort(order, maintain_order=True).with_row_index("position")
    ordered = _with_operators(_with_steps(ordered))
    return ordered.sort("row").select("position", "step", "ends_step", "operator", "operator_number")


def _depth(opens: pl.Expr, closes: pl.Expr) -> pl.Expr:
    """Of nesting after each event. Tracing may begin inside a range, whose end then closes nothing."""
    level = (opens.cast(pl.Int64) - closes.cast(pl.Int64)).fill_null(0).cum_sum()
    return level - level.cum_min().clip(upper_bound=0)


def _with_steps(events: pl.DataFrame) -> pl.DataFrame:
    opens, closes = col("type") == "RANGE_START", col("type") == "RANGE_END"
    begins = (opens & (col("name") == "step start")).fill_null(False)
    if not events.select(begins.any()).item():
        # STEP n ends step n and begins the next.
        is_mark = (col("type") == "STEP").fill_null(False)
        number = pl.when(is_mark).then(pl.coalesce(col("name").cast(pl.Int64, strict=False), is_mark.cum_sum()))
        step = pl.coalesce(number.backward_fill(), number.max() + 1)
        return events.with_columns(step=step.over("process"), ends_step=is_mark)
    events = events.with_columns(step=begins.cum_sum().over("process"), depth=_depth(opens, closes).over("process"))
    is_outside = col("depth") < col("depth").first()
    events = events.with_columns(ended=is_outside.cum_sum().over("process", "step"))
    # What happens between two steps counts to the earlier, and so the later one's start ends it at the latest.
    is_last_step = col("step") == col("step").max().over("process")
    is_after_all = is_last_step & (col("ended") > 1)
    is_end = pl.when(is_last_step).then(col("ended") == 1).otherwise(col("step").shift(-1) != col("step"))
    return events.with_columns(
        step=pl.when((col("step") > 0) & ~is_after_all).then("step"), ends_step=is_end & (col("step") > 0)
    )


def _with_operators(events: pl.DataFrame) -> pl.DataFrame:
    is_launch = col("event") == "OP_LAUNCH"
    starts, ends = (is_launch & col("type").str.ends_with(word) for word in ("START", "END"))
    events = events.with_columns(depth=_depth(starts, ends).over("process", "thread"))
    is_numbered = starts | ((col("depth") == 0) & col("event").is_in(["MALLOC", "FREE", "ACCESS"]))
    events = events.with_columns(number=is_numbered.fill_null(False).cum_sum().over("process"))
    level = ("process", "thread", "depth")
    return events.with_columns(
        operator=pl.when(starts).then("name").forward_fill().over(level),
        operator_number=pl.when(is_numbered).then("number").forward_fill().over(level),
    )
