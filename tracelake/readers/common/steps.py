"""Which step a kernel belongs to. The device runs behind the host, so a kernel's own start does not tell."""

import polars as pl

from tracelake.readers.conversion import Conversion


def write_marked_steps(conversion: Conversion, calls: pl.DataFrame) -> None:
    """MindSpore puts its module and event before the mark's name."""
    marks = calls.filter(pl.col("name").str.contains("ProfilerStep#", literal=True))
    step = pl.col("name").str.extract(r"(?:^|::)ProfilerStep#(\d{1,18})$").cast(pl.Int64)
    steps = marks.select("start_ns", step=step, end_ns=pl.col("start_ns") + pl.col("duration_ns"))
    conversion.tables.write("steps", steps.drop_nulls("step"))


def step_of_launch(conversion: Conversion, launch_ns: pl.Series) -> pl.Series:
    """The step that the host was in at each instant."""
    return _containing(_steps(conversion), launch_ns)


def step_windows(conversion: Conversion, launches: pl.DataFrame) -> pl.DataFrame:
    """The profiler's rule for its text files, from the start_ns, end_ns and launch_ns of every kernel.

    A step runs on the device from the start of its first launch to the end of its last, or of the host's step.
    """
    launch = pl.col("launch_ns")
    return (
        launches.with_columns(step=step_of_launch(conversion, launches["launch_ns"]))
        .group_by("step")
        .agg(
            pl.col("start_ns").filter(launch == launch.min()).min(),
            last=pl.col("end_ns").filter(launch == launch.max()).max(),
        )
        .join(_steps(conversion).select("step", "end_ns"), on="step")
        .select("step", "start_ns", end_ns=pl.max_horizontal("last", "end_ns"))
        .sort("step")
    )


def step_of_start(windows: pl.DataFrame, start_ns: pl.Series) -> pl.Series:
    """The first window that holds each start."""
    after_earlier = (pl.col("end_ns").cum_max().shift(1) + 1).fill_null(0)
    apart = windows.with_columns(start_ns=pl.max_horizontal("start_ns", after_earlier))
    return _containing(apart.filter(pl.col("start_ns") <= pl.col("end_ns")).sort("start_ns"), start_ns)


def _steps(conversion: Conversion) -> pl.DataFrame:
    return conversion.tables["steps"].gather(lambda rows: rows.select("step", "start_ns", "end_ns")).sort("start_ns")


def _containing(spans: pl.DataFrame, instants: pl.Series) -> pl.Series:
    if spans.is_empty():
        return pl.Series("step", [None], pl.Int64).new_from_index(0, len(instants))
    found = spans[(spans["start_ns"].search_sorted(instants, side="right").cast(pl.Int64) - 1).clip(0)]
    is_inside = ((found["start_ns"] <= instants) & (instants <= found["end_ns"])).fill_null(False)
    return found["step"].set(~is_inside, None)
