"""Seeded jobs of other shapes than Megatron's, each with one case planted. Seed 0 is for tuning, seed 1 for scoring."""

from dataclasses import replace
from random import Random
from typing import Any

from diagnosis_jobs import Trial

from tracelake.errors import UsageError
from tracelake.simulation import Fault, Job, truth_of

SHAPES = (
    *("ddp", "fsdp", "interleaved", "experts", "fused", "varying", "packed", "host_bound", "decoding", "mixed_chips"),
    "random_gc",
)
# 5 and 11 share no factor, so any run of 55 jobs has every case in every shape.
CASES = ("compute", "healthy", "data_loading", "slow_host", "launch")
_COSTS = (0.04, 0.06, 0.1, 0.2)


def trial(number: int, seed: int = 0) -> Trial:
    chance = Random(f"shaped {seed} {number}")
    shape, case = SHAPES[number % len(SHAPES)], CASES[number % len(CASES)]
    while True:
        try:
            job = _job(chance, shape, case)
            if planted := _planted(chance, job, shape, case):
                return Trial(number, case, shape, planted, truth_of(planted))
        except UsageError:
            pass  # This layout has no room for the shape.


def _job(chance: Random, shape: str, case: str) -> Job:
    ranks = chance.choice((4, 4, 8))
    flat = {"tp": 1, "pp": 1, "dp": ranks}
    any_layout = dict(zip(("tp", "pp", "dp"), chance.choice(((1, 1, 4), (2, 1, 4), (1, 2, 4), (1, 1, 8))), strict=True))
    shapes: dict[str, dict[str, Any]] = {
        "ddp": flat | {"sharding": "ddp", "layers": 3},
        "fsdp": flat | {"sharding": "fsdp", "layers": 3},
        "interleaved": {"tp": 1, "pp": ranks // 2, "dp": 2, "virtual_stages": 2, "microbatches": 4},
        "experts": flat | {"ep": 4, "fused_communication": chance.random() < 0.5},
        "fused": {"tp": 2, "pp": 1, "dp": ranks // 2, "fused_communication": True},
        "varying": any_layout | {"faults": (Fault("uneven_data", factor=chance.choice((1.3, 2))),)},
        "packed": any_layout | {"faults": (Fault("packed_data", factor=chance.choice((1.5, 3))),)},
        "host_bound": any_layout | {"host_pace": chance.choice((25, 40)), "sharding": "ddp"},
        "decoding": {"tp": ranks, "pp": 1, "dp": 1, "workload": "decoding", "layers": 4, "steps": 8}
        | {"host_pace": chance.choice((1, 3)), "fused_communication": chance.random() < 0.5},
        "mixed_chips": any_layout | {"devices_per_host": 2},
        "random_gc": flat | {"dp": 8, "steps": 6, "layers": 1, "faults": (Fault("random_gc", factor=1.2),)},
    }
    needs_host = case in CASES[2:] or shape in ("host_bound", "decoding")
    common = {
        "steps": chance.choice((3, 4, 5)),
        "layers": 2,
        "microbatches": chance.choice((1, 2)),
        "p2p": chance.choice(("batch", "send_receive")),
        "seed": chance.randrange(10**6),
        "noise": chance.choice((0.005, 0.01, 0.02)),
        "host_spread": 0.01,
        "dump_format": chance.choice(("text", "text", "db")),
        "level": chance.choice((0, 1, 1, 1)),
        "trace": needs_host or chance.random() < 0.6,
        "metadata": chance.random() < 0.7,
        **dict.fromkeys(("counters", "memory", "modules", "marks"), False),
    }
    return Job(**common | shapes[shape])


def _planted(chance: Random, job: Job, shape: str, case: str) -> Job | None:
    """The fault grows until it costs as much as was drawn. None if this job hides it however large it is."""
    if case == "healthy":
        return job
    faults = [Fault(case, chance.randrange(job.world_size))]
    if (shape, case) == ("mixed_chips", "compute"):
        faults = [
            Fault("older_chip", host=host) for host in chance.sample(range(job.hosts), chance.randrange(1, job.hosts))
        ]
    cost, sound_ns = chance.choice(_COSTS), truth_of(job).capture_ns
    for growth in (0.08 * 1.25**power for power in range(28)):
        planted = replace(job, faults=(*job.faults, *(replace(fault, factor=1 + growth) for fault in faults)))
        if truth_of(planted).capture_ns >= (1 + cost) * sound_ns:
            return planted
    return None
