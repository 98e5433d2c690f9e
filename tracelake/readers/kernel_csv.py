"""`kernel_details.csv` and its twin `op_summary.csv`, with the L2 cache file beside them."""

import re

import polars as pl

from tracelake.readers.conversion import Conversion
from tracelake.readers.csv_file import CsvFile, without_unit
from tracelake.readers.csv_table import CsvTable
from tracelake.readers.kernels import COUNTER, spool_kernels
from tracelake.readers.spool import Spool
from tracelake.readers.values import whole

# Not counters; or times that follow from other columns.
_NOT_KEPT = re.compile(r"~((task)?waittime.*|.*time\([mnu]s\)|modelname|inferid|#\d+)")


def spool_kernel_csv(conversion: Conversion, name: str, spool: Spool) -> CsvTable:
    """Call it inside `conversion.reading(name)`."""
    table = CsvTable(conversion, name, "kernels")
    counters = {
        counter_column(header): table.file.decimal_text(column).cast(pl.Float64, strict=False).fill_nan(None)
        for column, header in table.others.items()
        if not _NOT_KEPT.fullmatch(column)
    }
    for rows in table.blocks():
        spool_kernels(conversion, spool, rows.with_columns(**counters), *counters)
    return table


def counter_column(name: str) -> str:
    return COUNTER + re.sub(r"\s+", "_", without_unit(name).lower())


def read_l2_cache(conversion: Conversion, name: str) -> pl.DataFrame | None:
    """Counter columns by stream, task and name; a task that ran several times gets its mean."""
    with conversion.reading(name):
        file = CsvFile(conversion.path(name), ["Stream Id", "Task Id", "Hit Rate", "Victim Rate", "Op Name"])
        keys = {"stream": whole(pl.col("streamid")), "task_id": whole(pl.col("taskid")), "name": pl.col("opname")}
        rates = {
            f"{COUNTER}l2_{rate}_rate": file.decimal_text(f"{rate}rate").cast(pl.Float64, strict=False).mean()
            for rate in ("hit", "victim")
        }
        device = {"device": whole(pl.col("deviceid"))} if "deviceid" in file.columns else {}
        return conversion.own(file.read().with_columns(**keys, **device)).group_by(*keys).agg(**rates)
    return None
