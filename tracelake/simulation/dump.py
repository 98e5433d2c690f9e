"""Playing a job and writing its dumps, rank by rank."""

import json
import os
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import numpy as np
import polars as pl

from tracelake.errors import UsageError
from tracelake.simulation.capture import CANN_VERSION, Recording, program_frame
from tracelake.simulation.cluster import Cluster, Ints
from tracelake.simulation.costs import Stage
from tracelake.simulation.database import write_database
from tracelake.simulation.job import Change, Job
from tracelake.simulation.text import write_text
from tracelake.simulation.timeline import FIELDS, end_of, play
from tracelake.simulation.truth import Truth, check_faults, duration_ns, measure

_SPOOL_BYTES = 32 << 20


def truth_of(job: Job) -> Truth:
    """What `simulate` would return, without writing anything."""
    stages = _stages(job)
    return measure(stages, duration_ns(stages, job.faults))


def duration_with(job: Job, change: Change) -> int:
    """How long the job takes with that change, and the same noise."""
    return duration_ns(_stages(job), job.faults, change)


def simulate(job: Job, out: str | os.PathLike[str], *, on_rank: Callable[[int], object] | None = None) -> Truth:
    """Write one torch_npu dump for each captured rank into `out`, a new or empty folder.

    `on_rank` is called with each rank once it is written.

    >>> truth = simulate(Job(faults=(Fault("compute", rank=5),)), "dumps")
    >>> truth.slow_ranks
    {5: 'compute'}
    """
    out = Path(out)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UsageError(f"{out} is not an empty folder. Name a new one: the simulator overwrites nothing.")
    stages = _stages(job)
    out.mkdir(parents=True, exist_ok=True)
    # Steps are played for all ranks at once and written for one rank at a time; in between they wait on disk.
    # A rank's frames are small, and polars' streaming engine would spend longer starting than working.
    with SpooledTemporaryFile(_SPOOL_BYTES, dir=str(out)) as spool, pl.Config(engine_affinity="in-memory"):
        for times in play(stages, job.faults, Change()):
            for stage_times in times:
                spool.write(stage_times.transpose(2, 0, 1).tobytes())
        capture_ns, step_bytes, offset = end_of(times), spool.tell() // job.steps, 0
        for stage in stages:
            program, size = program_frame(stage), 8 * len(FIELDS) * len(stage.ops)
            for rank in job.stage_ranks(stage.index):
                if rank not in job.missing_ranks:
                    starts = range(offset, job.steps * step_bytes, step_bytes)
                    _write_rank(Recording(stage, program, rank, _read_times(spool, starts, size)), out)
                    if on_rank:
                        on_rank(rank)
                offset += size
    return measure(stages, capture_ns)


def _stages(job: Job) -> list[Stage]:
    cluster = Cluster(job)
    stages = [Stage(cluster, index) for index in range(job.pp)]
    check_faults(stages)
    return stages


def _read_times(spool: IO[bytes], starts: range, size: int) -> Ints:
    steps = []
    for start in starts:
        spool.seek(start)
        steps.append(np.frombuffer(spool.read(size), np.int64).reshape(len(FIELDS), -1))
    return np.concatenate(steps, axis=1)


def _write_rank(capture: Recording, out: Path) -> None:
    stamp = datetime.fromtimestamp(capture.start_ns / 1e9, UTC).strftime("%Y%m%d%H%M%S%f")[:17]
    folder = out / f"{capture.host_name}_{capture.pid}_{stamp}_ascend_pt"
    output = folder / "ASCEND_PROFILER_OUTPUT"
    output.mkdir(parents=True)
    form = capture.job.format_of(capture.rank)
    (write_text if form == "text" else write_database)(capture, output)
    (folder / "profiler_metadata.json").write_text(json.dumps(capture.metadata))
    (folder / f"profiler_info_{capture.rank}.json").write_text(json.dumps(_profiler_info(capture, form), indent=4))


def _profiler_info(capture: Recording, form: str) -> dict[str, Any]:
    job = capture.job
    warmup = min(1, job.first_step)
    schedule = {"wait": 0, "active": job.steps, "warmup": warmup, "repeat": 1, "skip_first": job.first_step - warmup}
    common = {
        "activities": ["ProfilerActivity.CPU", "ProfilerActivity.NPU"],
        "schedule": schedule if job.step_marks else {},
        "record_shapes": True,
        "profile_memory": job.memory,
        "with_stack": False,
        "with_flops": False,
        "with_modules": job.modules,
    }
    experimental = {
        "_profiler_level": f"Level{job.level}",
        "_aic_metrics": "ACL_AICORE_PIPE_UTILIZATION" if job.level and job.counters else "ACL_AICORE_NONE",
        "_l2_cache": False,
        "_msprof_tx": False,
        "_mstx": job.marks,
        "_data_simplification": True,
        "_export_type": [form],
        "_gc_detect_threshold": 1.0,
    }
    booted_ns = capture.start_ns - 86_400 * 10**9
    started_ns = capture.start_ns - booted_ns
    return {
        "config": {"common_config": common, "experimental_config": experimental},
        "start_info": {
            "syscnt_enable": True,
            "freq": 100,
            "start_cnt": started_ns // 10,
            "start_monotonic": started_ns,
        },
        "end_info": {"collectionTimeEnd": capture.end_ns, "MonotonicTimeEnd": capture.end_ns - booted_ns},
        "torch_npu_version": "2.7.1",
        "cann_version": CANN_VERSION,
        "rank_id": str(capture.rank),
    }
