"""The seeded jobs that the diagnosis is scored on, and the scoring."""

from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from tracelake.errors import UsageError
from tracelake.lake.lake import Lake
from tracelake.lake.query import Session
from tracelake.simulation import Fault, Job, Truth, truth_of

# In turn, so that any run of 19 jobs has every case.
CASES = (
    *("compute", "healthy", "data_loading", "link", "stage", "throttle", "uneven_data", "gc", "one_link", "host"),
    *("launch", "network", "one_operator", "uneven_experts", "sync", "two_culprits", "compile", "one_step", "absent"),
)
CONFOUNDERS = ("none", "clocks", "numbers", "no_metadata", "no_steps", "cut_edges", "missing", "level_0", "several")
_SMALL = ((1, 1, 4), (2, 1, 2), (1, 2, 2), (2, 2, 2), (1, 1, 8), (1, 4, 2), (1, 2, 4), (2, 1, 4), (1, 3, 2), (2, 2, 4))
_LARGE = {20: (2, 4, 4), 41: (4, 2, 4), 63: (2, 4, 8), 85: (1, 2, 16), 123: (4, 4, 8), 161: (2, 2, 16), 190: (4, 4, 16)}
_STALLS = ("data_loading", "gc", "launch", "sync", "compile")
_LEAST_SLOWDOWN = 0.04
# Where every link is slow there is no like link to compare with, only the transport's usual bandwidth.
_LEAST_NETWORK_GROWTH = 1.5
_CALLS = {"data_loading": "data_loading", "gc": "garbage_collection", "launch": "launching"} | {
    "sync": "synchronising",
    "compile": "compiling",
}


@dataclass(frozen=True)
class Trial:
    number: int
    case: str
    confounder: str
    job: Job
    truth: Truth

    @property
    def culprits(self) -> dict[int, str]:
        return {rank: cause for rank, cause in self.truth.slow_ranks.items() if rank not in self.job.missing_ranks}

    @property
    def lost_ns(self) -> int:
        """What the ranks at fault cost together. What is no rank's fault, such as uneven data, stays."""
        others = tuple(one.fault for one in self.truth.planted if one.verdict != "slow_rank")
        return self.truth.capture_ns - truth_of(replace(self.job, faults=others)).capture_ns


@dataclass(frozen=True)
class Score:
    verdict: str
    accused: dict[int, str]
    is_right: bool
    # Of the estimate, as a share of the job's time; None where no rank is at fault, infinite where it was withheld.
    error: float | None
    # Whether the evidence names the planted host call or clock drop; None where there is none to name.
    is_named: bool | None


def trial(number: int, seed: int = 0) -> Trial:
    chance = Random(f"{seed} {number}")
    case, confounder = CASES[number % len(CASES)], CONFOUNDERS[number % len(CONFOUNDERS)]
    target = chance.choice((_LEAST_SLOWDOWN, _LEAST_SLOWDOWN, 0.08, 0.15, 0.3))
    while True:
        job = _job(chance, case, _LARGE.get(number) or chance.choice(_SMALL))
        faults = _faults(chance, case, job)
        try:
            job = _confounded(chance, job, case, confounder, faults)
            # The faults grow until they slow the job as much as was drawn.
            least = _LEAST_NETWORK_GROWTH if case == "network" else 0.045
            for growth in (least * 1.25**power for power in range(24)):
                planted = replace(job, faults=tuple(replace(fault, factor=1 + growth) for fault in faults))
                truth = truth_of(planted)
                if not faults or truth.lost_ns >= target * (truth.capture_ns - truth.lost_ns):
                    return Trial(number, case, confounder, planted, truth)
        except UsageError:
            pass  # This layout has no room for the case.
        target = max(_LEAST_SLOWDOWN, target / 2)


def _job(chance: Random, case: str, layout: tuple[int, int, int]) -> Job:
    tp, pp, dp = layout
    is_large = tp * pp * dp > 16
    form = chance.choice(("text", "db", "mixed"))
    return Job(
        tp=tp,
        pp=pp,
        dp=dp,
        ep=min(dp, 4) if case == "uneven_experts" or chance.random() < 0.1 else 1,
        steps=chance.choice((3, 4)) if case == "one_step" else chance.choice((1, 2, 3, 3, 4)),
        layers=1 if is_large else chance.choice((1, 2, 3)),
        microbatches=chance.choice((2, 4)),
        devices_per_host=8 if is_large else chance.choice((2, 4)),
        p2p=chance.choice(("batch", "send_receive")),
        seed=chance.randrange(10**6),
        noise=chance.choice((0.005, 0.01, 0.02)),
        dump_format="text" if is_large else form,
        trace=case in (*_STALLS, "throttle") or (not is_large and chance.random() < 0.5),
        counters=False,
        memory=False,
        modules=False,
        marks=False,
    )


def _faults(chance: Random, case: str, job: Job) -> list[Fault]:
    rank, other = chance.sample(range(job.world_size), 2)
    neighbour = rank + job.tp if rank // job.tp % job.dp < job.dp - 1 else rank - job.tp
    special = {
        "healthy": [],
        "stage": [Fault("stage", stage=chance.randrange(job.pp))],
        "uneven_data": [Fault("uneven_data")],
        "network": [Fault("network")],
        "one_link": [Fault("link", rank, peer=neighbour)],
        "host": [Fault(chance.choice(("compute", "throttle", "data_loading")), host=chance.randrange(job.hosts))],
        "one_operator": [Fault("compute", rank, op_type=chance.choice(("MatMulV3", "FlashAttentionScoreGrad")))],
        "two_culprits": [Fault("compute", rank), Fault("compute", other)],
        "one_step": [Fault(chance.choice(("compute", "gc")), rank, steps=(2,))],
        "absent": [Fault("compute", rank)],
    }
    return special[case] if case in special else [Fault(case, rank)]


def _confounded(chance: Random, job: Job, case: str, confounder: str, faults: list[Fault]) -> Job:
    at_fault = {rank for fault in faults if fault.stage is None for rank in job.ranks_of(fault)}
    if len(at_fault) == job.world_size:
        raise UsageError("no rank is left to compare with")
    innocent = chance.choice(sorted(set(range(job.world_size)) - at_fault))
    changes = {
        "clocks": {"clock_skew_s": 300},
        "numbers": {"shifted_numbers": True},
        "no_metadata": {"metadata": False},
        "no_steps": {"step_marks": False},
        "cut_edges": {"cut_edges": True, "steps": max(job.steps, 3)},
        "missing": {"missing_ranks": (innocent,)},
        # Level 0 records no links, so no tool could see those faults there.
        "level_0": {} if case in ("link", "one_link", "network") else {"level": 0},
        "several": {"clock_skew_s": 300, "shifted_numbers": True, "metadata": False},
    }
    job = replace(job, **changes.get(confounder, {}))
    return replace(job, missing_ranks=tuple(at_fault)) if case == "absent" else job


def score(trial: Trial, lake: Path) -> Score:
    with Session(Lake(lake)) as session:
        [health] = session.records("FROM run_health")
        accused = session.records("FROM slow_ranks")
    causes = {row["rank"]: row["cause"] for row in accused}
    truth = trial.truth
    error = is_named = None
    if trial.culprits:
        # With several culprits, the truth is the job without any of them.
        lost = accused[0]["lost_ns"] if len(accused) == len(trial.culprits) == 1 else health["lost_ns"]
        if lost is not None and trial.job.cut_edges:
            # The truth covers whole steps, and the estimate only what was captured.
            lost *= truth.capture_ns / health["captured_ns"]
        error = float("inf") if lost is None or not accused else (lost - trial.lost_ns) / truth.capture_ns
        detail = {**_CALLS, "throttle": "clock"}.get(trial.case)
        is_named = [row["detail"] for row in accused] == [detail] if detail else None
    # With a rank missing, a faultless job cannot always be shown to be so.
    verdicts = {truth.verdict, *(["cannot_tell"] if trial.job.missing_ranks and not truth.planted else [])}
    if trial.confounder not in CONFOUNDERS and not trial.culprits:
        # A shape's own unevenness may cost too little to decide the verdict. It only must accuse nobody.
        verdicts |= {"healthy", "cannot_tell"}
    return Score(health["verdict"], causes, causes == trial.culprits and health["verdict"] in verdicts, error, is_named)
