"""Ties each runtime call, or other instant, to the innermost operator around it."""

import polars as pl

from tracelake.readers.conversion import Conversion

_NOT_OPERATORS = r"^(ProfilerStep#|record_param_comms$)"


def find_launches(conversion: Conversion) -> pl.DataFrame:
    """For each connection_id: call_ns, launched_by, launch_thread, launch_ns, and the operator with its inputs."""
    calls = conversion.tables["api_calls"].gather(lambda rows: rows.select("connection_id", "thread", "start_ns"))
    calls = calls.drop_nulls("connection_id").unique("connection_id", keep="first")
    return with_operators(conversion, calls).select(
        "connection_id",
        "input_shapes",
        "input_types",
        call_ns="start_ns",
        launch_thread="thread",
        launched_by="name",
        launch_ns="operator_ns",
        # A range that the user named is a launcher, but no operator type.
        operator=pl.col("name").str.extract(r"^(\w+::\w+|triton_\w+)$"),
    )


def with_operators(conversion: Conversion, instants: pl.DataFrame, *passed_over: str) -> pl.DataFrame:
    """Adds the name, operator_ns and inputs of the operator around each thread and start_ns, but for names that match.

    Operators on a thread nest, so the innermost one around an instant is the last to start at that instant's depth.
    """
    start, end = pl.col("start_ns"), pl.col("start_ns") + pl.col("duration_ns")
    is_named = ~pl.col("name").str.contains("|".join([_NOT_OPERATORS, *passed_over]))
    operators = conversion.tables["framework_calls"].gather(
        lambda rows: rows.filter(is_named, pl.col("duration_ns") > 0, kind="operator").select(
            "name", "thread", "input_shapes", "input_types", operator_ns=start, end_ns=end
        )
    )
    operators = operators.sort("operator_ns", "end_ns", descending=[False, True]).with_row_index("row")
    # At one instant, ends come first, then starts from the outermost in, then the instants.
    edges = pl.concat(
        [
            operators.select("thread", start_ns="end_ns", change=-1, order=0),
            operators.select("thread", "row", start_ns="operator_ns", change=1, order=1),
            instants.with_columns(change=0, order=2),
        ],
        how="diagonal",
    ).sort("start_ns", "order", "row")
    edges = edges.with_columns(depth=pl.col("change").cum_sum().over("thread"))
    innermost = edges.filter(pl.col("change") >= 0).with_columns(pl.col("row").forward_fill().over("thread", "depth"))
    placed = innermost.filter(change=0).join(operators.drop("thread"), on="row", how="left")
    around = pl.when(start.is_between("operator_ns", "end_ns"))
    return placed.select(*instants.columns, around.then(pl.col("name", "operator_ns", "input_shapes", "input_types")))
