"""The device's records: when each task ran, its counters, and the marks of the training trace."""

import polars as pl

from tracelake.readers.conversion import Conversion
from tracelake.readers.formats.raw.streams import DEVICE_MAGIC, Layout, Streams, paired

COUNTERS = 8
STARS = r"stars_soc\.data\.\d+"
HWTS = r"hwts\.(aiv_)?data\.\d+"
_MAGIC = (2, DEVICE_MAGIC)
_IDS: Layout = {"head": (0, "u2"), "s": (4, "u2"), "t": (6, "u2"), "sub_type": (16, "u1"), "context_id": (18, "u2")}
_HEAD, _S, _T = pl.col("head"), pl.col("s"), pl.col("t")
_KIND = _HEAD & 63
_SUB_TASK_CORES = {0: "AI_CORE", 1: "AI_VECTOR_CORE", 6: "MIX_AIC", 7: "MIX_AIV"}
_ENTRY_KINDS = {0: "KERNEL_AICORE", 1: "KERNEL_AICPU", 2: "KERNEL_AIVEC", 4: "EVENT_RECORD", 5: "EVENT_WAIT"}
_ENTRY_KINDS |= {6: "NOTIFY_RECORD", 7: "NOTIFY_WAIT", 11: "MEMCPY_ASYNC"}
_TASK = ["stream", "task_id", "context_id"]


def stars_tasks(conversion: Conversion, streams: Streams, *, is_wide: bool) -> pl.DataFrame:
    """Tasks and sub-tasks of the 910B and 310B: stream, task_id, context_id, ticks, end_ticks, entry, sub_core."""
    records = streams.records(STARS, 64, {**_IDS, "ticks": (8, "i8")}, _MAGIC).filter(_KIND.is_in([0, 1, 34, 35]))
    is_sub_task, entry = _KIND >= 34, _HEAD // 1024
    edges = records.select(
        "ticks",
        **_unpacked(is_wide, may_swap=is_sub_task | ~entry.is_in([3, 4])),
        context_id=pl.when(is_sub_task).then("context_id"),
        is_end=_KIND & 1 == 1,
        entry=pl.when(~is_sub_task).then(entry.replace_strict(_ENTRY_KINDS, default=None)),
        sub_core=pl.when(is_sub_task).then(pl.col("sub_type").replace_strict(_SUB_TASK_CORES, default=None)),
    )
    return paired(conversion, edges, _TASK, "task")


def hwts_tasks(conversion: Conversion, streams: Streams, pattern: str = HWTS) -> pl.DataFrame:
    """Tasks of the 910 and 310P, in the columns of `stars_tasks`."""
    layout = {"head": (0, "u1"), "task_id": (6, "u2"), "ticks": (8, "i8"), "stream": (16, "u4")}
    edges = streams.records(pattern, 64, layout, _MAGIC).filter(_HEAD & 7 <= 1)
    edges = edges.select("task_id", "ticks", pl.col("stream") & 0x7FF, is_end=_HEAD & 7 == 1)
    nothing = pl.lit(None, pl.String)
    tasks = paired(conversion, edges, _TASK[:2], "task")
    return tasks.with_columns(context_id=pl.lit(None, pl.Int64), entry=nothing, sub_core=nothing)


def stars_counters(streams: Streams, *, is_wide: bool) -> pl.DataFrame:
    """A row for each task and kind of core: its ids, end_ticks, is_vector, cycles, and c0 to c7."""
    layout = {**_IDS, "mode": (20, "u2"), "cycles": (32, "i8"), "end_ticks": (120, "i8"), **_counters(48)}
    records = streams.records(r"ffts_profile\.data\.\d+", 128, layout, _MAGIC).filter(_KIND.is_in([40, 41]))
    mode, is_block = pl.col("mode") // 8192, _KIND == 41
    leads_with_vector = (mode == 1) | ((mode == 4) & ~pl.col("sub_type").is_in([0, 6]))
    return records.select(
        "end_ticks",
        "cycles",
        *_counters(0),
        **_unpacked(is_wide, may_swap=pl.lit(True)),
        context_id=pl.when(mode == 4).then("context_id"),
        is_vector=pl.when(is_block).then(pl.col("mode") & 1 == 1).otherwise(leads_with_vector),
        is_block=is_block,
    )


def hwts_counters(streams: Streams) -> pl.DataFrame:
    """These have no time; they are in the order of their tasks."""
    layout = {"task_id": (6, "u2"), "cycles": (16, "i8"), "stream": (96, "u4"), **_counters(32)}
    return streams.records(r"aicore\.data\.\d+", 128, layout).with_columns(pl.col("stream") & 0x7FF)


def step_marks(streams: Streams) -> pl.DataFrame:
    layout = {"tag": (1, "u1"), "ticks": (8, "i8"), "iteration": (16, "i8"), "model_id": (24, "i8")}
    marks = streams.records(r"ts_track\.data\.\d+", 40, {**layout, "stream": (32, "u2"), "mark": (36, "u2")})
    return marks.filter(tag=10).drop("tag").sort("ticks", maintain_order=True)


def _counters(offset: int) -> Layout:
    return {f"c{index}": (offset + 8 * index, "i8") for index in range(COUNTERS)}


def _unpacked(is_wide: bool, may_swap: pl.Expr) -> dict[str, pl.Expr]:
    """The stream field's high bits say how the two ids share their 32 bits."""
    if is_wide:
        is_swapped = (_S & 0x8000 > 0) & may_swap
        return {
            "stream": pl.when(is_swapped).then(_T).otherwise(_S) & 0x7FFF,
            "task_id": pl.when(is_swapped).then((_T & 0x8000) | (_S & 0x7FFF)).otherwise(_T),
        }
    is_extended, is_swapped = _S & 0x1000 > 0, _S & 0x3000 == 0x2000
    swapped = pl.when(is_swapped).then((_S & 0xFFF) | (_T & 0xF000)).otherwise(_T)
    return {
        "stream": pl.when(is_swapped).then(_T).otherwise(_S) & 0x7FF,
        "task_id": pl.when(is_extended).then((_T & 0x1FFF) | (_S & 0xE000)).otherwise(swapped),
    }
