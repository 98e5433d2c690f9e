"""`kernel_details.csv` and its twin `op_summary.csv`, with the L2 cache file beside them."""

import re
from collections.abc import Callable

import polars as pl

from tracelake.readers.common.kernels import COUNTER, spool_kernels
from tracelake.readers.conversion import Conversion
from tracelake.readers.conversion.spool import Spool
from tracelake.readers.files.csv_file import without_unit
from tracelake.readers.files.csv_table import CsvTable, open_csv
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
            for rows in table.blocks():
                spool_kernels(conversion, spool, rows.with_columns(**counters), *counters)
        if not attempt.succeeded:
            return conversion.spool()
    return spool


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
