"""Ties each runtime call to the innermost operator around it."""

import polars as pl

from tracelake.readers.conversion import Conversion

_NOT_OPERATORS = r"^(ProfilerStep#|record_param_comms$)"


def find_launches(conversion: Conversion) -> pl.DataFrame:
    """For each connection_id: call_ns, launched_by, launch_thread, launch_ns, and the operator with its inputs.

    Operators on a thread nest, so the innermost one around an instant is the last to start at that instant's depth.
    """
    start, end = pl.col("start_ns"), pl.col("start_ns") + pl.col("duration_ns")
    calls = conversion.tables["api_calls"].gather(lambda rows: rows.select("connection_id", "thread", "start_ns"))
    calls = calls.drop_nulls("connection_id").unique("connection_id", keep="first")
    operators = conversion.tables["framework_calls"].gather(
        lambda rows: rows.filter(
            ~pl.col("name").str.contains(_NOT_OPERATORS), pl.col("duration_ns") > 0, kind="operator"
        ).select("name", "thread", "start_ns", "input_shapes", "input_types", end_ns=end)
    )
    operators = operators.sort("start_ns", "end_ns", descending=[False, True]).with_row_index("row")
    # At one instant, ends come first, then starts from the outermost in, then calls.
    edges = pl.concat(
        [
            operators.select("thread", start_ns="end_ns", change=-1, order=0),
            operators.select("thread", "start_ns", "row", change=1, order=1),
            calls.with_columns(change=0, order=2),
        ],
        how="diagonal",
    ).sort("start_ns", "order", "row")
    edges = edges.with_columns(depth=pl.col("change").cum_sum().over("thread"))
    innermost = edges.filter(pl.col("change") >= 0).with_columns(pl.col("row").forward_fill().over("thread", "depth"))
    placed = innermost.filter(change=0).select("connection_id", "row", call_ns="start_ns", launch_thread="thread")
    around = pl.when(pl.col("call_ns").is_between(start, "end_ns"))
    return placed.join(operators, on="row", how="left").select(
        "connection_id",
        "call_ns",
        "launch_thread",
        around.then(pl.col("input_shapes", "input_types")),
        launched_by=around.then("name"),
        launch_ns=around.then(start),
        # A range that the user named is a launcher, but no operator type.
        operator=around.then(pl.col("name").str.extract(r"^(\w+::\w+|triton_\w+)$")),
    )
