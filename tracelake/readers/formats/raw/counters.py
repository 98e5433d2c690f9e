"""From a task's eight hardware counters to the columns that an export has."""

import polars as pl

from tracelake.readers.common.kernels import COUNTER
from tracelake.readers.formats.raw.collection import Collection
from tracelake.readers.formats.raw.device import COUNTERS

# Each pipe's event codes. Those in a tuple add up, and the first tuple that was counted is used.
_PIPES: dict[str, list[tuple[str, ...]]] = {
    "vec": [("0x8",), ("0x12c",)],
    "scalar": [("0x9",)],
    "mac": [("0xa",), ("0x416", "0x417"), ("0x49", "0x4a")],
    "mte1": [("0xb",), ("0x302",)],
    "mte2": [("0xc",)],
    "mte3": [("0xd",)],
    "fixpipe": [("0x303",)],
}
_PIPES_OF = {"aic": ("mac", "scalar", "mte1", "mte2", "fixpipe"), "aiv": ("vec", "scalar", "mte2", "mte3")}
_SPLIT_CORES = 5
_VALUES = ["cycles", *(f"c{index}" for index in range(COUNTERS))]


def with_stars_counters(kernels: pl.DataFrame, records: pl.DataFrame, collection: Collection) -> pl.DataFrame:
    """Ids repeat, so a record goes to the kernel of its ids that ended nearest to it."""
    owners = (
        kernels.select("row", "stream", "task_id", "end_ticks", "mix_blocks").drop_nulls("end_ticks").sort("end_ticks")
    )
    owned = records.sort("end_ticks").join_asof(
        owners, on="end_ticks", by=["stream", "task_id"], strategy="nearest", check_sortedness=False
    )
    # As in an export, records of single blocks count only for the second kind of core of a kernel known to be mixed.
    is_second = pl.col("is_block").all().over("row", "is_vector") & (pl.col("mix_blocks") > 0)
    owned = owned.filter(~pl.col("is_block") | is_second)
    totals = owned.group_by("row", "is_vector").agg(pl.col(_VALUES).sum())
    if collection.platform != _SPLIT_CORES:
        return _with_unit(kernels, totals.unique("row"), collection, "aic")
    counted = totals.select("row").unique()
    for unit in _PIPES_OF:
        of_unit = counted.join(totals.filter(is_vector=unit == "aiv"), on="row", how="left")
        kernels = _with_unit(kernels, of_unit.with_columns(pl.col(_VALUES).fill_null(0)), collection, unit)
    return kernels


def with_hwts_counters(kernels: pl.DataFrame, records: pl.DataFrame, collection: Collection) -> pl.DataFrame:
    """The n-th record of an id belongs to its n-th kernel, provided that none of either was lost."""
    ids = ["stream", "task_id"]
    order = {"nth": pl.int_range(pl.len()).over(ids), "of": pl.len().over(ids)}
    owners = kernels.select("row", *ids, **order)
    return _with_unit(kernels, records.with_columns(**order).join(owners, on=[*ids, *order]), collection, "aic")


def _with_unit(kernels: pl.DataFrame, totals: pl.DataFrame, collection: Collection, unit: str) -> pl.DataFrame:
    listed = collection.switches.get("aiv_profiling_events" if unit == "aiv" else "ai_core_profiling_events")
    events = {
        code.strip().lower(): pl.col(name) for code, name in zip(str(listed).split(","), _VALUES[1:], strict=False)
    }
    cycles, used = pl.col("cycles"), set[str]()
    columns = {f"{unit}_cycles": cycles}
    is_split = collection.platform == _SPLIT_CORES
    # Other groups of metrics use some of the same codes for something else.
    for pipe in _PIPES if "0x9" in events else ():
        codes = next((codes for codes in _PIPES[pipe] if all(code in events for code in codes)), ())
        used.update(codes)
        owner = unit if is_split or pipe in _PIPES_OF["aic"] else "aiv"
        if codes and pipe in _PIPES_OF[owner]:
            columns[f"{owner}_{pipe}_ratio"] = _share(pl.sum_horizontal(events[code] for code in codes), cycles)
    if {"0x54", "0x55"} <= events.keys():
        used |= {"0x54", "0x55"}
        columns[f"{unit}_icache_miss_rate"] = _share(events["0x55"], events["0x54"])
    columns |= {f"{COUNTER}{unit}_event_{code}": events[code] for code in events.keys() - used if code.startswith("0x")}
    kernels = kernels.join(totals.select("row", **columns), on="row", how="left", maintain_order="left")
    mhz = collection.device_number("aic_frequency")
    cores = collection.device_number("aiv_num" if unit == "aiv" else "ai_core_num")
    if not (mhz and cores):
        return kernels
    is_second = pl.col("core") == ("MIX_AIC" if unit == "aiv" else "MIX_AIV")
    blocks = pl.when(is_second).then("mix_blocks").otherwise("blocks")
    time = pl.col(f"{unit}_cycles") * (1000 / mhz) / blocks * (blocks / cores).ceil()
    time = pl.when(pl.col(f"{unit}_cycles") == 0).then(0).otherwise(time)
    return kernels.with_columns(time.round().cast(pl.Int64, strict=False).alias(f"{unit}_ns"))


def _share(part: pl.Expr, whole: pl.Expr) -> pl.Expr:
    return pl.when(whole > 0).then(part / whole).otherwise(0.0)
