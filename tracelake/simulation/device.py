"""The device's records of one rank beside its tasks: overlap, pipe counters and memory."""

from typing import Any

import numpy as np
import polars as pl
from polars import col, lit

from tracelake.simulation.capture import Recording
from tracelake.simulation.cluster import Ints
from tracelake.simulation.program import LAYER_PARAMETERS
from tracelake.simulation.timeline import STEP_MARGIN_NS

LANES = ("Computing", "Communication", "Communication(Not Overlapped)", "Free")
MODULE_MEMORY = {"HCCL": (3, 400 << 20), "RUNTIME": (7, 60 << 20)}  # The vendor's id, and the bytes held.

# The share of a kernel's time in which each pipe of the cube and the vector cores is busy.
_PIPES = {
    "aic": {"mac": 0.82, "scalar": 0.31, "mte1": 0.62, "mte2": 0.88, "fixpipe": 0.24},
    "aiv": {"vec": 0.41, "scalar": 0.12, "mte2": 0.74, "mte3": 0.33},
}
_CORES = {"aic": (["AI_CORE", "MIX_AIC"], 20), "aiv": (["AI_VECTOR_CORE", "MIX_AIC"], 40)}
_SAMPLE_NS = 20_000_000
_MOST_SAMPLES = 10_000
_SEGMENT = 64 << 20


def overlap_slices(capture: Recording) -> pl.DataFrame:
    """Each step's time from its first task to its last, cut into the slices of each of the LANES."""
    busy = capture.ops.select("step", "kind", "start", "end").filter(col("kind").is_in(["kernel", "comm"]))
    step, start, end = (busy[name].to_numpy() for name in ("step", "start", "end"))
    comm = (busy["kind"] == "comm").to_numpy()
    edges = np.unique([start, end])

    def covered(starts: Ints, ends: Ints) -> Any:
        return np.searchsorted(np.sort(starts), edges[:-1], "right") > np.searchsorted(
            np.sort(ends), edges[:-1], "right"
        )

    computing, talking = covered(start[~comm], end[~comm]), covered(start[comm], end[comm])
    steps, firsts = np.unique(step, return_index=True)
    opens = np.minimum.reduceat(start, firsts)
    in_step = covered(opens, np.maximum.reduceat(end, firsts))
    lanes = np.array([computing, talking, talking & ~computing, in_step & ~computing & ~talking], np.int8)
    changes = np.diff(lanes, prepend=0, append=0)
    (lane, rises), (_, falls) = np.nonzero(changes == 1), np.nonzero(changes == -1)
    owner = steps[np.searchsorted(opens, edges[rises], "right") - 1]
    return pl.DataFrame({"step": owner, "lane": lane, "start": edges[rises], "end": edges[falls]})


def step_summary(capture: Recording, slices: pl.DataFrame) -> pl.DataFrame:
    """The vendor's table of step times, in microseconds."""
    marked = capture.job.step_marks
    step = col("step") if marked else lit(0).alias("step")
    length = col("end") - col("start")
    lanes = slices.lazy().group_by(step)
    sums = lanes.agg(
        *(length.filter(lane=index).sum().alias(name) for index, name in enumerate(LANES)),
        first=col("start").min(),
        span=col("end").max() - col("start").min(),
    )
    receives = col("duration").filter(op_type="hcom_receive_").sum()
    opened = col("host_start").min() - STEP_MARGIN_NS * marked
    hosts = capture.ops.lazy().group_by(step).agg(Bubble=receives, opened=opened)
    exposed = col(LANES[2])
    # Without marks the capture is one step, and the gaps between the real ones are free time too.
    columns = {
        "Computing": col("Computing"),
        LANES[2]: exposed,
        "Overlapped": col("Communication") - exposed,
        "Communication": col("Communication"),
        "Free": col("span") - col("Computing") - exposed,
        "Stage": col("span") - col("Bubble"),
        "Bubble": col("Bubble"),
        "Communication(Not Overlapped and Exclude Receive)": exposed - col("Bubble"),
        "Preparing": col("first") - col("opened"),
    }
    return (
        sums.join(hosts, on="step")
        .sort("step")
        .select(
            lit(capture.device).alias("Device_id"),
            pl.when(marked).then("step").cast(pl.String).alias("Step"),
            *(microseconds(ns).alias(name) for name, ns in columns.items()),
        )
        .collect()
    )


def microseconds(ns: pl.Expr) -> pl.Expr:
    return (ns / 1000).round(3)


def counters() -> dict[str, pl.Expr]:
    """Pipe counters of a kernel by their names in the database, with times in nanoseconds."""
    found = {}
    for unit, (cores, count) in _CORES.items():
        used = col("core").is_in(cores)
        total = col("duration") * 97 // 100 * used
        found[f"{unit}_total_time"] = total
        found[f"{unit}_total_cycles"] = total * col("mhz") * count // 1000
        for pipe, ratio in _PIPES[unit].items():
            found[f"{unit}_{pipe}_time"] = total * round(ratio * 100) // 100
            found[f"{unit}_{pipe}_ratio"] = used * ratio
        found[f"{unit}_icache_miss_rate"] = used * 0.002
    return found


def memory(capture: Recording) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The allocator's blocks, its level after each change, and samples of the whole process.

    The output of each forward matrix product is kept until its gradient is taken, and weights are always there.
    """
    products = capture.kernels.lazy().filter(core="AI_CORE")
    elements = col("outputs").str.split(",").cast(pl.List(pl.Int64))
    size = 2 * elements.list.first() * elements.list.last()
    taken = products.filter(phase="forward").select(
        "sequence", name="operator", size=size, time=col("host_start") + 900
    )
    given = products.filter(phase="backward").group_by("sequence").agg(time=col("host_end").max() - 300)
    changes = pl.concat([taken, taken.drop("time").join(given, on="sequence").with_columns(-col("size"))])
    allocated = 16 * LAYER_PARAMETERS * capture.job.layers + col("size").cum_sum()
    reserved = (allocated.cum_max() // _SEGMENT + 1) * _SEGMENT
    levels = changes.sort("time").with_columns(allocated=allocated, reserved=reserved).collect()
    releases = levels.filter(col("size") < 0).drop("name", "size")
    blocks = levels.filter(col("size") > 0).join(
        releases, on="sequence", how="left", suffix="_released", maintain_order="left"
    )
    period = max(_SAMPLE_NS, (capture.end_ns - capture.start_ns) // _MOST_SAMPLES)
    times = np.arange(capture.start_ns, capture.end_ns, period)
    held = np.array([16 * LAYER_PARAMETERS * capture.job.layers, *levels["reserved"].to_numpy()])
    outside = sum(size for _, size in MODULE_MEMORY.values())
    samples = {"time": times, "reserved": held[np.searchsorted(levels["time"].to_numpy(), times)] + outside}
    return blocks, levels, pl.DataFrame(samples)
