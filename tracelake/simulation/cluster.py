"""Where ranks sit: their groups, their hosts' clocks, and the links that an operator uses."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracelake.simulation.job import Job
from tracelake.simulation.program import Exchange

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

EPOCH_NS = 1_767_225_600 * 10**9  # 2026-01-01, on host 0's clock.
PLANES = 2  # A ring, run in both directions.


class Draw(IntEnum):
    """Each use of chance has a stream of its own, so that no option or fault shifts another's numbers."""

    CLOCKS = 0
    DEVICES = 1
    JITTER = 2
    TOKENS = 3
    EDGES = 4
    NUMBERS = 5
    HOSTS = 6
    COLLECTIONS = 7


def chance(job: Job, draw: Draw, *keys: int) -> np.random.Generator:
    return np.random.default_rng([job.seed, draw, *keys])


@dataclass(frozen=True)
class Links:
    """The other end of each plane of each operator, for each rank of a stage. Shape: (operators, planes, ranks)."""

    peer: Ints  # -1 where the plane is unused.
    size: Ints  # Bytes that this rank moves; 0 where the peer does the work.
    rdma: NDArray[np.bool_]


class Cluster:
    """Ranks are numbered as Megatron does: tensor-parallel neighbours first, then data, then pipeline."""

    def __init__(self, job: Job) -> None:
        self.job = job
        grid = np.arange(job.world_size).reshape(job.pp, job.dp, job.tp)
        self._members = {
            "default_group": grid.reshape(1, -1),
            "dp": grid.transpose(0, 2, 1).reshape(-1, job.dp),
            "mp": grid.transpose(1, 0, 2).reshape(job.dp, -1),
            "tp": grid.reshape(-1, job.tp),
            "pp": grid.transpose(1, 2, 0).reshape(-1, job.pp),
        }
        if job.ep > 1:
            self._members["exp"] = self._members["dp"].reshape(-1, job.ep)
        self._seats = {
            role: np.divmod(np.argsort(ranks, None), ranks.shape[1]) for role, ranks in self._members.items()
        }
        counts = [len(ranks) for ranks in self._members.values()]
        self._first_name = {role: sum(counts[:index]) for index, role in enumerate(self._members)}
        skew = chance(job, Draw.CLOCKS).uniform(-1, 1, job.hosts - 1) * job.clock_skew_s * 1e9
        self.clock_offsets_ns = (0, *map(int, skew))

    @property
    def roles(self) -> list[str]:
        return list(self._members)

    def members(self, role: str, rank: int) -> Ints:
        members: Ints = self._members[role][self._seats[role][0][rank]]
        return members

    def positions(self, role: str) -> Ints:
        """Each rank's position in its group of this role."""
        return self._seats[role][1]

    def communicator(self, role: str, rank: int) -> str:
        return f"group_name_{self._first_name[role] + self._seats[role][0][rank]}"

    def group_info(self, rank: int) -> dict[str, dict[str, Any]]:
        return {
            self.communicator(role, rank): {
                "group_name": role,
                "group_rank": int(self.positions(role)[rank]),
                "global_ranks": self.members(role, rank).tolist(),
            }
            for role in self.roles
        }

    def group_max(self, role: str, values: Ints) -> Ints:
        """For each rank of a stage, the largest value among its group's members in that stage."""
        job = self.job
        size, stride = {"dp": (job.dp, job.tp), "exp": (job.ep, job.tp), "pp": (1, 1)}.get(role, (job.tp, 1))
        largest: Ints = values.reshape(-1, size, stride).max(axis=1, keepdims=True).repeat(size, axis=1)
        return largest.reshape(values.shape)

    def links(self, stage: int, exchanges: list[Exchange]) -> Links:
        ranks = np.array(self.job.stage_ranks(stage))
        peer = np.full((len(exchanges), PLANES, len(ranks)), -1)
        size, rdma = np.zeros_like(peer), np.zeros(peer.shape, bool)
        for index, exchange in enumerate(exchanges):
            members = self._members[exchange.role]
            group, position = (seats[ranks] for seats in self._seats[exchange.role])
            count = members.shape[1]
            directions = (exchange.toward,) if exchange.toward else (1, -1)[: count - 1]
            for plane, direction in enumerate(directions):
                peer[index, plane] = other = members[group, (position + direction) % count]
                rdma[index, plane] = far = other // self.job.devices_per_host != ranks // self.job.devices_per_host
                if exchange.toward:
                    # Inside a host the receiver fetches the data; between hosts the sender pushes it.
                    size[index, plane] = np.where(far, exchange.sends, exchange.receives) * exchange.payload
                else:
                    rounds = 2 if exchange.kind == "allReduce" else 1
                    size[index, plane] = max(8, rounds * exchange.payload * (count - 1) // count // len(directions))
        return Links(peer, size, rdma)
