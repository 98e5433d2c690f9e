"""Dealing a host's CPUs out to its NPUs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from tracelake.affinity.cpu_list import Cpus, format_cpus
from tracelake.affinity.host import Processors, Topology
from tracelake.errors import UsageError
from tracelake.text import stretches


@dataclass(frozen=True)
class Binding:
    npu: int
    cpus: Cpus
    reason: str


def plan_bindings(
    topology: Topology, processors: Processors, *, allowed: Cpus | None = None, shared: bool = False
) -> list[Binding]:
    """Give each device CPUs of its socket: a part of its own, or with `shared` all of them."""
    usable = processors.online if allowed is None else processors.online & allowed
    if not usable:
        raise UsageError(f"none of the host's CPUs ({format_cpus(processors.online)}) is in the allowed set")
    pools = [pool for socket in processors.sockets if (pool := [cpu for cpu in socket if cpu in usable])]
    near = topology.near_cpus
    if not any(near.values()):
        parts = _deal([cpu for pool in pools for cpu in pool], near)
        reasons = dict.fromkeys(near, "a guess: npu-smi names no nearby CPUs, so all are split evenly")
    else:
        local = {npu: _socket_cpus(cpus, processors) for npu, cpus in near.items()}
        parts = {}
        for pool, members in zip(pools, _seat(local, pools, shared), strict=True):
            own = {npu: near[npu] for npu in members}
            parts |= dict.fromkeys(members, frozenset(pool)) if shared else _deal(pool, own)
        reasons = {npu: _reason(parts[npu], near[npu], local[npu]) for npu in near}

    def sharing(npu: int) -> str:
        others = [other for other in near if other != npu and parts[other] & parts[npu]]
        return f"; shared with NPU {format_cpus(others)}" if others else ""

    return [Binding(npu, parts[npu], reasons[npu] + sharing(npu)) for npu in near]


def plan_for_job(
    topology: Topology, processors: Processors, npus: Collection[int], *, allowed: Cpus, shared: bool = False
) -> list[Binding]:
    """The bindings of a job that drives only these devices.

    The other devices keep their CPUs, so that two jobs on one host do not collide, unless the cpuset is the job's
    own: it leaves most of their CPUs out, or is no larger than the job's part of the host.
    """
    parts = {binding.npu: binding.cpus for binding in plan_bindings(topology, processors)}
    has_spare = len(allowed & processors.online) > sum(len(parts[npu]) for npu in npus)
    neighbours = {npu for npu, cpus in parts.items() if has_spare and 2 * len(cpus & allowed) > len(cpus)}
    near = {npu: cpus for npu, cpus in topology.near_cpus.items() if npu in npus or npu in neighbours}
    bindings = plan_bindings(replace(topology, near_cpus=near), processors, allowed=allowed, shared=shared)
    return [binding for binding in bindings if binding.npu in npus]


def affinity_conf(bindings: Sequence[Binding]) -> str:
    """The value of `CPU_AFFINITY_CONF`. torch_npu numbers the devices that it sees from 0, whatever their ids."""
    ranges = (f"npu{index}:{run[0]}-{run[-1]}" for index, one in enumerate(bindings) for run in stretches(one.cpus))
    return ",".join(["1", *ranges])


def _socket_cpus(near: Cpus, processors: Processors) -> Cpus:
    return frozenset(cpu for socket in processors.sockets if not near.isdisjoint(socket) for cpu in socket)


def _seat(local: dict[int, Cpus], pools: list[list[int]], shared: bool) -> list[list[int]]:
    """Choose a socket for each device: its own while that has a CPU left, else the roomiest."""
    members: list[list[int]] = [[] for _ in pools]
    enough_for_all = not shared and sum(map(len, pools)) >= len(local)
    homes = {npu: [index for index, pool in enumerate(pools) if pool[0] in cpus] for npu, cpus in local.items()}

    def seat(npu: int, choices: Sequence[int]) -> bool:
        free = [index for index in choices if not enough_for_all or len(members[index]) < len(pools[index])]
        if free:
            members[max(free, key=lambda index: len(pools[index]) / (len(members[index]) + 1))].append(npu)
        return bool(free)

    strays = [npu for npu in sorted(local, key=lambda npu: len(homes[npu])) if not seat(npu, homes[npu])]
    for npu in strays:
        seat(npu, range(len(pools)))
    return [sorted(group) for group in members]


def _deal(pool: list[int], near: dict[int, Cpus]) -> dict[int, Cpus]:
    """Split a pool evenly. Every device first takes its nearest CPUs, then what is left."""
    if len(pool) < len(near):
        return {npu: frozenset([pool[index * len(pool) // len(near)]]) for index, npu in enumerate(near)}
    parts: dict[int, Cpus] = dict.fromkeys(near, frozenset())
    free = pool
    for nearest_only in (True, False):
        for index, npu in enumerate(near):
            share = len(pool) // len(near) + (index < len(pool) % len(near))
            wanted = (cpu for cpu in free if not nearest_only or cpu in near[npu])
            parts[npu] |= frozenset(islice(wanted, share - len(parts[npu])))
            free = [cpu for cpu in free if cpu not in parts[npu]]
    return parts


def _reason(cpus: Cpus, near: Cpus, local: Cpus) -> str:
    if not near:
        return "a guess: npu-smi names no nearby CPUs for this device"
    if cpus <= near:
        return "nearest to the device"
    if cpus <= local:
        return "on the device's socket"
    return f"remote: no allowed CPU is left on the socket of CPUs {format_cpus(near)}"
