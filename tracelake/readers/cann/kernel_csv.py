"""`kernel_details.csv` and its twin `op_summary.csv`, with the L2 cache file beside them."""

import re
from collections.abc import Callable

import polars as pl

from tracelake.readers.common.kernels import COUNTER, spool_kernels, with_sane_counters
from tracelake.readers.common.task_kinds import FUSED
from tracelake.readers.conversion import Conversion
from tracelake.readers.conversion.spool import Spool
from tracelake.readers.files.csv_table import CsvTable, open_csv
from tracelake.readers.files.headers import without_unit
from tracelake.readers.files.values import whole

# Not counters; or times that follow from other columns.
_NOT_KEPT = re.compile(r"~((task)?waittime.*|.*time\([mnu]s\)|modelname|inferid|#\d+)")


def spool_kernel_tables(conversion: Conversion, names: list[str]) -> Spool:
    """Nothing if a file fails midway: some of the kernels would pass for a fast rank."""
    spool = conversion.spool()
    for name in names:
        with conversion.reading(name) as attempt:
            table = CsvTable(conversion, name, "kernels")
            counters = {
                counter_column(header): table.file.decimal_text(column).cast(pl.Float64, strict=False).fill_nan(None)
                for column, header in table.others.items()
                if not _NOT_KEPT.fullmatch(column)
            }
            pipe_ns = {
                f"{found[1]}_{found[2]}_ratio": table.file.decimal_text(column).cast(pl.Float64, strict=False) * 1000
                for column in table.others
                if (found := re.fullmatch(r"~(ai[cv])(\w+)time\(us\)", column))
            }
            for rows in table.blocks():
                rows = with_sane_counters(conversion, conversion.rank.own(rows), pipe_ns)
                spool_kernels(conversion, spool, rows.with_columns(**counters), *counters)
        if not attempt.succeeded:
            return conversion.spool()
    return spool


def spool_fused_operators(conversion: Conversion, spool: Spool, traced: pl.DataFrame | None) -> None:
    """The table has only the AI CPU kernel of an MC2 operator. The trace, or else the summary, has the operator."""
    if not spool.rows:
        return
    name, times = pl.col("name"), ["name", "start_ns", "duration_ns"]
    listed = spool.gather(
        lambda rows: rows.filter(name.str.contains(FUSED)).select("name", "start_ns", "step", "device")
    )
    if listed.is_empty():
        return
    if traced is None or traced.is_empty():
        traced = conversion.tables["reported_communication"].gather(lambda rows: rows.select(times).drop_nulls())
    operators = traced.select(*times, op_type=name.str.extract(r"^(\w+Kernel)(?:_\d+)+$")).join(
        listed, on="name", how="anti"
    )
    operators = (
        operators.join(listed, left_on="op_type", right_on="name", how="semi")
        .sort("start_ns")
        .join_asof(
            listed.rename({"name": "op_type"}).sort("start_ns"),
            on="start_ns",
            by="op_type",
            strategy="nearest",
            check_sortedness=False,
        )
    )
    spool_kernels(conversion, spool, operators.with_columns(core=pl.lit("COMMUNICATION")))


def counter_column(name: str) -> str:
    return COUNTER + re.sub(r"\s+", "_", without_unit(name).lower())


def l2_cache_of(conversion: Conversion, names: list[str]) -> Callable[[pl.DataFrame], pl.DataFrame]:
    """A function that adds the L2 cache's counters to kernels. A task that ran several times gets its mean."""
    keys = {"stream": whole(pl.col("streamid")), "task_id": whole(pl.col("taskid")), "name": pl.col("opname")}
    found = []
    for name in names:
        with conversion.reading(name):
            file = open_csv(conversion, name, ["Stream Id", "Task Id", "Hit Rate", "Victim Rate", "Op Name"])
            rates = {
                f"{COUNTER}l2_{rate}_rate": file.decimal_text(f"{rate}rate").cast(pl.Float64, strict=False)
                for rate in ("hit", "victim")
            }
            device = {"device": whole(pl.col("deviceid"))} if "deviceid" in file.columns else {}
            found.append(conversion.rank.own(file.read().with_columns(**device)).select(**keys, **rates))
    if not found:
        return lambda kernels: kernels
    means = pl.concat(found).group_by(*keys).mean()
    return lambda kernels: kernels.join(means, on=list(keys), how="left", maintain_order="left")
