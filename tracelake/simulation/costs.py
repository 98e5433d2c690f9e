"""How long each call, kernel and transfer takes when nothing holds it up. Faults act here and nowhere else."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracelake.simulation.cluster import Cluster, Draw, Floats, Ints, chance
from tracelake.simulation.job import DEVICE_FAULTS, HOST_STALLS, Change, Fault
from tracelake.simulation.program import DECODED_TOKENS, FEED_FORWARD, TOKENS, Op
from tracelake.simulation.schedule import stage_program

RATED_MHZ = 1800
_HOST_NS = {"kernel": 32_000, "comm": 70_000, "copy": 25_000, "load": 150_000, "sync": 12_000, "gc": 0, "item": 0}
_DEQUEUE_NS = {"kernel": 16_000, "comm": 50_000, "copy": 12_000}
_LEAST_WORK_SHARE = 0.1
_COLLECTIONS_A_STEP = 0.4  # On each rank, under `random_gc`.
_HCCS_BYTES_PER_NS, _HCCS_LATENCY_NS = 20, 2_000
_RDMA_BYTES_PER_NS, _RDMA_LATENCY_NS = 12, 12_000


class Stage:
    """A stage's program, with the columns that every step of every rank shares."""

    def __init__(self, cluster: Cluster, index: int) -> None:
        self.cluster, self.job, self.index = cluster, cluster.job, index
        self.ops = stage_program(self.job, index)
        self.ranks = np.array(self.job.stage_ranks(index))
        self.comms = np.flatnonzero(self.where(lambda op: op.kind == "comm"))
        self.exchanges = [op.exchange for op in self.ops if op.exchange]
        self.links = cluster.links(index, self.exchanges)
        self.kernels = self.where(lambda op: op.kind == "kernel")
        self.wide = self.where(lambda op: "{f}" in (op.inputs or "") or "{g}" in (op.inputs or ""))
        self.base_ns = self.column(lambda op: op.base_ns)

    def where(self, test: Callable[[Op], bool]) -> NDArray[np.bool_]:
        return np.array([test(op) for op in self.ops], bool)

    def column(self, value: Callable[[Op], int]) -> Ints:
        return np.array([value(op) for op in self.ops], np.int64)[:, None]


@dataclass(frozen=True)
class Costs:
    """One step of one stage. Shape: (operators, ranks), unless it says otherwise."""

    host_pace: Floats  # Shape: (ranks,). A factor on the time between calls.
    transfer_factor: float
    is_changed: Ints  # Shape: (ranks,). 1 for a rank whose meetings take `transfer_factor` times as long.
    host: Ints  # 0 for a call that is not made.
    lingering: Ints  # How long a synchronisation goes on after the device has drained.
    preparing: Ints  # On the dequeue thread, before the launch.
    launching: Ints
    device: Ints
    transit: Ints  # Shape: (communication operators, planes, ranks).
    tokens: Ints
    width: Ints


def step_costs(stage: Stage, step: int, faults: Sequence[Fault], change: Change) -> Costs:
    job = stage.job
    faults = [fault for fault in faults if fault.strikes(step)]
    jitter = chance(job, Draw.JITTER, stage.index, step)

    def noisy(values: Floats | Ints, scale: float = 1) -> Floats:
        shape = (*values.shape[:-1], len(stage.ranks))
        spread: Floats = np.exp(jitter.normal(0, job.noise * scale, shape).clip(-0.6, 0.6))
        return values * spread

    tokens, width = _tokens(stage, step, faults), _width(stage, faults)
    work = stage.base_ns * (tokens / TOKENS) ** stage.column(lambda op: op.token_power) * (width / FEED_FORWARD)
    # However few the tokens, a kernel has to start and to read its weights.
    work = np.maximum(work, stage.base_ns * _LEAST_WORK_SHARE * (job.workload == "decoding"))
    # No two devices are quite alike.
    device = noisy(work) * chance(job, Draw.DEVICES, stage.index).normal(1, job.noise / 5, len(stage.ranks))
    pace = _host_pace(stage, step, faults)
    host = noisy(stage.column(lambda op: _HOST_NS[op.kind]), 5) * pace
    dequeue = noisy(stage.column(lambda op: _DEQUEUE_NS.get(op.kind, 0)), 5) * pace
    transit = noisy(_transit(stage, faults))
    lingering, preparing, launching = np.zeros_like(host), dequeue / 2, dequeue / 2
    stalled = {"data_loading": host, "gc": host, "sync": lingering, "compile": preparing, "launch": launching}
    for fault in faults:
        hit = np.isin(stage.ranks, job.ranks_of(fault))
        if fault.kind in DEVICE_FAULTS:
            device[np.ix_(slowed_kernels(stage, fault), hit)] *= fault.factor
        elif fault.kind in HOST_STALLS:
            calls = _stalled_calls(stage, fault)
            stalled[fault.kind][np.ix_(calls, hit)] += _stall_ns(stage, fault) / calls.sum()
        elif fault.kind == "packed_data":
            device *= _length_draws(stage, step, fault) ** stage.column(lambda op: op.token_power == 2)
        elif fault.kind == "random_gc":
            collects = chance(job, Draw.COLLECTIONS, stage.index, step).random(len(stage.ranks)) < _COLLECTIONS_A_STEP
            host[np.ix_(stage.where(lambda op: op.kind == "gc"), collects)] += _stall_ns(stage, fault)
    host = np.where(lingering > 0, _HOST_NS["sync"] * pace, host)

    is_changed = np.isin(stage.ranks, change.ranks or stage.ranks)
    device[np.ix_(slowed_kernels(stage, change), is_changed)] *= change.kernels
    on_host = np.where(is_changed, change.host, 1)
    columns = (
        *(times * on_host for times in (host, lingering, preparing, launching)),
        *(device, transit, tokens, np.broadcast_to(width, tokens.shape)),
    )
    return Costs(pace * on_host, change.transfers, *(values.astype(np.int64) for values in (is_changed, *columns)))


def _host_pace(stage: Stage, step: int, faults: Sequence[Fault]) -> Floats:
    job = stage.job
    draws = (
        chance(job, Draw.HOSTS, stage.index, *keys).normal(0, job.host_spread, len(stage.ranks))
        for keys in ((0,), (1, step))
    )
    pace: Floats = job.host_pace * np.exp(next(draws) + next(draws))
    for fault in faults:
        if fault.kind == "slow_host":
            pace[np.isin(stage.ranks, job.ranks_of(fault))] *= fault.factor
    return pace


def slowed_kernels(stage: Stage, cause: Fault | Change) -> NDArray[np.bool_]:
    return stage.kernels & stage.where(lambda op: cause.op_type in (None, op.op_type) and not op.meets)


def slowed_links(stage: Stage, fault: Fault) -> NDArray[np.bool_]:
    links = stage.links
    used = links.size > 0
    if fault.kind == "network":
        return used & links.rdma if stage.job.hosts > 1 else used
    ranks = stage.job.ranks_of(fault)
    own = np.isin(stage.ranks, ranks)
    slowed: NDArray[np.bool_] = (
        own | np.isin(links.peer, ranks) if fault.peer is None else own & (links.peer == fault.peer)
    )
    return used & slowed


def _transit(stage: Stage, faults: Sequence[Fault]) -> Floats:
    size, rdma = stage.links.size, stage.links.rdma
    transit = np.where(rdma, _RDMA_LATENCY_NS + size / _RDMA_BYTES_PER_NS, _HCCS_LATENCY_NS + size / _HCCS_BYTES_PER_NS)
    for fault in faults:
        if fault.kind in ("link", "network"):
            transit[slowed_links(stage, fault)] *= fault.factor
    return np.where(size > 0, transit, 0)


def _tokens(stage: Stage, step: int, faults: Sequence[Fault]) -> Ints:
    job = stage.job
    share = np.ones((len(stage.ops), len(stage.ranks)))
    for fault in faults:
        if fault.kind == "uneven_data":
            share *= _length_draws(stage, step, fault)
        elif fault.kind == "uneven_experts" and fault.rank is not None:
            group = np.isin(stage.ranks, stage.cluster.members("exp", fault.rank))
            routed = np.where(stage.ranks == fault.rank, fault.factor, (job.ep - fault.factor) / (job.ep - 1))
            share[np.ix_(stage.wide, group)] *= routed[group]
    tokens = DECODED_TOKENS if job.workload == "decoding" else TOKENS
    return np.maximum(1, share * tokens // 8).astype(np.int64) * 8


def _length_draws(stage: Stage, step: int, fault: Fault) -> Floats:
    """Each operator's factor. The mean stays put, and a microbatch keeps its length through all stages and shards."""
    job = stage.job
    draws = chance(job, Draw.TOKENS, step).uniform(1, fault.factor, (job.microbatches, job.dp))
    lengths = (2 * draws / (1 + fault.factor)).repeat(job.tp, axis=1)
    of_microbatch = stage.column(lambda op: op.microbatch is not None)
    return np.where(of_microbatch, lengths[stage.column(lambda op: op.microbatch or 0)[:, 0]], 1)


def _width(stage: Stage, faults: Sequence[Fault]) -> Ints:
    """A heavier stage has wider feed-forward blocks: more work, which its shapes show."""
    growth = sum(fault.factor - 1 for fault in faults if fault.stage == stage.index)
    extra = round(FEED_FORWARD * growth * stage.base_ns.sum() / stage.base_ns[stage.wide].sum() / 16) * 16
    return np.where(stage.wide[:, None], FEED_FORWARD + extra, FEED_FORWARD)


def _stalled_calls(stage: Stage, fault: Fault) -> NDArray[np.bool_]:
    if fault.kind == "launch":
        return stage.kernels
    if fault.kind == "compile":
        # The first kernel to see each microbatch.
        return np.roll(stage.where(lambda op: op.kind == "copy"), 1)
    kind = {"data_loading": "load", "gc": "gc", "sync": "item"}[fault.kind]
    return stage.where(lambda op: op.kind == kind)


def _stall_ns(stage: Stage, fault: Fault) -> float:
    if fault.delay_ms is not None:
        return fault.delay_ms * 1e6
    # Launches run beside the kernels, so they hold nothing up until they take longer than those.
    return float(stage.base_ns.sum()) * (fault.factor - (fault.kind != "launch"))
