"""The answers that a diagnosis of a simulated job should give."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from tracelake.errors import UsageError, suggest
from tracelake.simulation.costs import Stage, slowed_kernels, slowed_links
from tracelake.simulation.job import DEVICE_FAULTS, HOST_STALLS, RANK_FAULTS, Change, Fault
from tracelake.simulation.timeline import end_of, play

_CAUSES = {
    **dict.fromkeys(DEVICE_FAULTS, "compute"),
    **dict.fromkeys((*HOST_STALLS, "slow_host"), "host"),
    **dict.fromkeys(("uneven_data", "packed_data", "uneven_experts"), "data"),
    "random_gc": "chance",
}
_VERDICTS = {"network": "slow_network", "stage": "slow_stage", "data": "uneven_data", "chance": "healthy"}
_DETAILS = {
    "compute": "all kernels",
    "throttle": "clock drop",
    "data_loading": "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__",
    "gc": "GC",
    "launch": "launch",
    "sync": "aclrtSynchronizeStream",
    "compile": "aclopCompileAndExecute",
    "link": "all links",
    "network": "all links",
    "stage": "wider feed-forward blocks",
    "uneven_data": "sequence lengths",
    "uneven_experts": "tokens per expert",
    "older_chip": "fewer cores",
    "slow_host": "all host work",
    "packed_data": "lengths packed into equal shapes",
    "random_gc": "GC",
}


@dataclass(frozen=True)
class Planted:
    """One fault, and what it did."""

    fault: Fault
    ranks: tuple[int, ...]
    cause: str  # compute, host or link for a rank at fault; else network, stage, data or chance.
    detail: str  # For a host stall, the name of the call that shows it.
    verdict: str  # Were this the only fault.
    lost_ns: int  # How much sooner the job ends without this fault, the others staying.


@dataclass(frozen=True)
class Truth:
    verdict: str
    planted: tuple[Planted, ...]
    capture_ns: int  # From the start of the first step to the end of the last device task, on a true clock.
    lost_ns: int  # How much sooner the job ends with no fault at all.
    clock_offsets_ns: tuple[int, ...]  # By host: its clock minus host 0's.

    @property
    def slow_ranks(self) -> dict[int, str]:
        """The cause of each rank at fault, captured or not; the costliest one where it has several."""
        by_cost = sorted(self.planted, key=lambda planted: planted.lost_ns)
        return {rank: one.cause for one in by_cost if one.fault.kind in RANK_FAULTS for rank in one.ranks}


def check_faults(stages: Sequence[Stage]) -> None:
    """Refuse a fault that would touch nothing, since its truth would be a lie."""
    job = stages[0].job
    for fault in job.faults:
        if fault.kind == "link" and not any(slowed_links(stage, fault).any() for stage in stages):
            peers = {
                peer
                for stage in stages
                for peer in stage.links.peer[(stage.links.size > 0) & (stage.ranks == fault.rank)].tolist()
            }
            known = f" Rank {fault.rank} has links to {', '.join(map(str, sorted(peers)))}." if peers else ""
            raise UsageError(f"fault {fault}: the job uses no such link.{known}")
        if fault.op_type is not None:
            for stage in {stages[rank // (job.tp * job.dp)] for rank in job.ranks_of(fault)}:
                if not slowed_kernels(stage, fault).any():
                    types = sorted({str(op.op_type) for op in stage.ops if op.kind == "kernel"})
                    hint = suggest(fault.op_type, types) or f" It runs {', '.join(types)}."
                    raise UsageError(f"fault {fault}: stage {stage.index} runs no such kernel.{hint}")


def duration_ns(stages: Sequence[Stage], faults: Sequence[Fault], change: Change | None = None) -> int:
    return end_of(deque(play(stages, faults, change or Change()), maxlen=1)[0])


def measure(stages: Sequence[Stage], capture_ns: int) -> Truth:
    job = stages[0].job
    planted = []
    for index, fault in enumerate(job.faults):
        ranks, cause = job.ranks_of(fault), _CAUSES.get(fault.kind, fault.kind)
        unseen = bool(ranks) and set(ranks) <= set(job.missing_ranks)
        verdict = "cannot_tell" if unseen else _VERDICTS.get(cause, "slow_rank")
        lost_ns = capture_ns - duration_ns(stages, job.faults[:index] + job.faults[index + 1 :])
        planted.append(Planted(fault, ranks, cause, _detail(fault, job.hosts), verdict, lost_ns))
    lost_ns = capture_ns - duration_ns(stages, ()) if len(planted) > 1 else sum(one.lost_ns for one in planted)
    worst = max(planted, key=lambda one: (one.verdict == "slow_rank", one.lost_ns), default=None)
    offsets = stages[0].cluster.clock_offsets_ns
    return Truth(worst.verdict if worst else "healthy", tuple(planted), capture_ns, lost_ns, offsets)


def _detail(fault: Fault, hosts: int) -> str:
    if fault.peer is not None:
        return f"link {fault.rank} to {fault.peer}"
    if fault.kind == "network" and hosts > 1:
        return "all links between hosts"
    return fault.op_type or _DETAILS[fault.kind]
