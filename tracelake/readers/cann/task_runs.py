"""A graph's replays repeat a task's id, in `TASK` and in each table about it. The n-th row is of the n-th run."""

from functools import cache
from weakref import WeakKeyDictionary

import polars as pl

from tracelake.catalog.schemas import schemas
from tracelake.readers.cann.kernel_csv import counter_column
from tracelake.readers.conversion import Conversion
from tracelake.readers.files.database import Database, Field
from tracelake.readers.files.headers import without_unit

# The id of one run of a task is its globalTaskId, plus this for each run before it.
_IDS_A_RUN = 2**32
_ID: dict[str, Field] = {"id": ("globalTaskId", "INTEGER")}
# The database has bytes per second where the text has GB/s.
_GIB = 2**30
_read_ids: WeakKeyDictionary[Database, dict[str, pl.Series]] = WeakKeyDictionary()


def _ids(database: Database, table: str) -> pl.Series:
    if table not in (held := _read_ids.setdefault(database, {})):
        held[table] = database.frame(_ID, table)["id"] if database.has(table) else pl.Series("id", [], pl.Int64)
    return held[table]


def repeated_ids(database: Database, table: str) -> pl.Series:
    ids = _ids(database, table)
    return ids.clear() if ids.n_unique() == len(ids) else ids.filter(ids.is_duplicated()).unique()


def tasks_with(database: Database, table: str, join: str = "JOIN") -> tuple[str, Field]:
    """`TASK` joined to a table about its tasks, and the id of each run. Further runs share the table's last row."""
    if repeated_ids(database, "TASK").is_empty() and repeated_ids(database, table).is_empty():
        return f"TASK {join} {table} USING (globalTaskId)", _ID["id"]
    order = database.column("timestampNs", table) or "rowid"
    source = f"""
        (SELECT *, min(run, coalesce(listed, 1)) AS nth
          FROM (SELECT *, row_number() OVER (PARTITION BY globalTaskId ORDER BY startNs) AS run FROM TASK)
          {join} (SELECT globalTaskId, count(*) AS listed FROM {table} GROUP BY 1) USING (globalTaskId)) AS TASK
        {join} (SELECT *, row_number() OVER (PARTITION BY globalTaskId ORDER BY {order}) AS nth FROM {table}) AS {table}
          USING (globalTaskId, nth)"""
    return source, (f"globalTaskId + (run - 1) * {_IDS_A_RUN}", "INTEGER")


def audit(conversion: Conversion, database: Database, table: str, read: int) -> None:
    """Each run of a task that the table lists must have given one row."""
    listed = _ids(database, table)
    # A table none of whose tasks ran is tied to them in some other way.
    reported = int(_ids(database, "TASK").is_in(listed.implode()).sum()) or len(listed)
    if read != reported:
        conversion.problems.add("warning", "miscounted_tasks", source=table, reported=reported, read=read)


class Counters:
    """TASK_PMU_INFO has a row per kernel and counter, and is the largest table by far."""

    def __init__(self, conversion: Conversion, database: Database) -> None:
        self._rows = conversion.spool()
        self._names: dict[int, str] = {}
        if not database.has("TASK_PMU_INFO"):
            return
        self._repeated = repeated_ids(database, "TASK")
        self._seen = pl.DataFrame(schema={"id": pl.Int64, "name": pl.Int64, "runs": pl.Int64})
        # Times follow from ratios, and vector cores have no mac or mte1 pipe.
        texts = database.strings.filter(pl.col("text").str.contains(r"^\w+_time$|^aiv_(mac|mte1)_ratio$")).rows()
        unwanted = ",".join(str(number) for number, text in texts if text not in _columns())
        fields = _ID | {"name": ("name", "INTEGER"), "value": ("value", "REAL")}
        for rows in database.select(fields, f"TASK_PMU_INFO WHERE name NOT IN ({unwanted})"):
            self._rows.add(self._by_run(rows) if len(self._repeated) else rows)
            named = database.strings.filter(pl.col("id").is_in(rows["name"].unique().implode()))
            self._names |= dict(named.drop_nulls().rows())

    def _by_run(self, rows: pl.DataFrame) -> pl.DataFrame:
        key, is_repeated = ["id", "name"], pl.col("id").is_in(self._repeated.implode())
        earlier = pl.col("runs").fill_null(0) + pl.int_range(pl.len()).over(key)
        repeats = rows.filter(is_repeated).join(self._seen, on=key, how="left", maintain_order="left")
        repeats = repeats.with_columns(runs=earlier + 1)
        self._seen = pl.concat([self._seen, repeats.drop("value")]).group_by(key).max()
        repeats = repeats.select(pl.col("id") + (pl.col("runs") - 1) * _IDS_A_RUN, "name", "value")
        return pl.concat([rows.filter(~is_repeated), repeats])

    def added_to(self, kernels: pl.DataFrame) -> pl.DataFrame:
        ids = kernels["id"].drop_nulls()
        if not self._names or ids.is_empty():
            return kernels
        rows = self._rows.where(pl.col("id").is_between(ids.min(), ids.max()) & pl.col("id").is_in(ids.implode()))
        wide = rows.pivot("name", index="id", values="value", aggregate_function="first")
        values = kernels.select("id").join(wide, on="id", how="left", maintain_order="left")
        columns: dict[str, pl.Series] = {}
        for number, name in self._names.items():
            if str(number) in values.columns:
                column, value = _columns().get(name) or counter_column(name), values[str(number)]
                value = value / _GIB if "_bw" in name else value.round() if column.endswith("_ns") else value
                columns[column] = columns[column].fill_null(value) if column in columns else value
        return kernels.with_columns(**columns)


@cache
def _columns() -> dict[str, str]:
    """The column of `kernels` for each counter that has one."""
    counters = (column for column in schemas()["kernels"].columns if column.name.startswith(("aic_", "aiv_")))
    return {without_unit(spelling): column.name for column in counters for spelling in column.csv}
