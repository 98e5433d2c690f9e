"""What the profiler of one rank records, on its host's clock. Both forms of dump are written from this."""

import math
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from polars import col

from tracelake.hccl import group_key
from tracelake.simulation.cluster import EPOCH_NS, PLANES, Draw, Ints, chance
from tracelake.simulation.costs import RATED_MHZ, Stage
from tracelake.simulation.program import Op
from tracelake.simulation.timeline import FIELDS, STEP_MARGIN_NS

NONE = 4_294_967_295
COMPUTE_STREAM = 2
CANN_VERSION = "8.3.RC1"

_INSTANTS = FIELDS[: FIELDS.index("met") + 1]
_PROGRAM_SCHEMA = {
    **dict.fromkeys(("kind", "operator", "api", "op_type", "core", "inputs", "outputs", "phase", "block"), pl.String),
    **dict.fromkeys(("name", "input_types", "input_formats", "role", "data_type"), pl.String),
    **dict.fromkeys(("microbatch", "layer", "sequence", "count", "payload"), pl.Int64),
}


def program_frame(stage: Stage) -> pl.DataFrame:
    """The columns that all ranks of a stage share, for all steps."""
    rows = pl.DataFrame([_describe(op) for op in stage.ops], schema=_PROGRAM_SCHEMA)
    steps = pl.DataFrame({"step": stage.job.step_numbers})
    streams = {role: 4 + index for index, role in enumerate(stage.cluster.roles)}
    return steps.join(rows, how="cross", maintain_order="left_right").with_columns(
        index=pl.int_range(pl.len()),
        # Three ids a call: for its `acl`, `node` and `runtime` records. A copy has only the first.
        connection=3 * pl.int_range(pl.len()) + (col("kind") != "copy") + 100,
        sequence=col("sequence") + (col("step") - stage.job.first_step) * (col("sequence").max() + 1),
        ordinal=pl.int_range(pl.len()).over("role"),
        stream=col("role").replace_strict(streams, default=COMPUTE_STREAM),
        task_id=pl.int_range(pl.len()) % 65_536,
        block_dim=col("core").replace_strict({"AI_CORE": 20, "MIX_AIC": 20, "AI_VECTOR_CORE": 40}, default=0),
        mix_block_dim=pl.when(core="MIX_AIC").then(40).otherwise(0),
        context=pl.when(core="MIX_AIC").then(0),
    )


def _describe(op: Op) -> dict[str, Any]:
    row = {name: getattr(op, name, None) for name in _PROGRAM_SCHEMA}
    if op.exchange:
        row |= {name: getattr(op.exchange, name) for name in ("role", "data_type", "count", "payload")}
    if op.inputs:
        tensors = op.inputs.count(";") + 1
        row["name"] = f"{op.api}_{op.op_type}_{op.op_type}"
        row["input_types"], row["input_formats"] = (";".join([word] * tensors) for word in ("DT_BF16", "ND"))
    return row


class Recording:
    def __init__(self, stage: Stage, program: pl.DataFrame, rank: int, times: Ints) -> None:
        """`times` has the shape (FIELDS, operators of all steps)."""
        self.job, self.cluster, self.rank = stage.job, stage.cluster, rank
        self.host, self.device = divmod(rank, self.job.devices_per_host)
        self.host_name = f"node-{self.host}"
        self.pid = 40_000 + 37 * self.device + self.host % 37
        self.dequeue_thread, self.backward_thread = self.pid + 1_000, self.pid + 2_000
        self.communicators = {role: self.cluster.communicator(role, rank) for role in self.cluster.roles}
        self.ops = self._ops(stage, program, times)
        self.start_ns: int = self.ops["host_start"][0] - 1_000_000
        self.end_ns: int = self.ops.select(pl.max_horizontal("end", "host_end").max()).item() + 1_000_000

    @cached_property
    def kernels(self) -> pl.DataFrame:
        return self.ops.filter(kind="kernel")

    @cached_property
    def comms(self) -> pl.DataFrame:
        return self.ops.filter(kind="comm")

    @cached_property
    def launches(self) -> pl.DataFrame:
        """Everything that passes through the task queue to the device."""
        return self.ops.filter(col("api").is_not_null())

    @cached_property
    def steps(self) -> pl.DataFrame:
        """The host's span of each step, as if it were marked."""
        return self.ops.group_by("step", maintain_order=True).agg(
            start=col("host_start").min() - STEP_MARGIN_NS,
            end=col("host_end").max() + STEP_MARGIN_NS,
            device_start=col("start").filter(col("api").is_not_null()).min(),
            mhz=col("mhz").first(),
        )

    @cached_property
    def frequency(self) -> pl.DataFrame:
        mhz = self.steps["mhz"].to_list()
        times = [self.start_ns, *self.steps["device_start"].drop_nulls(), self.end_ns]
        return pl.DataFrame({"time": times, "mhz": [mhz[0], *mhz[: len(times) - 2], mhz[-1]]})

    @cached_property
    def metadata(self) -> dict[str, Any]:
        job = self.job
        environment = {"ENV_VARIABLES": dict.fromkeys(("ASCEND_LAUNCH_BLOCKING", "HCCL_ALGO", "HCCL_RDMA_TC"), "")}
        if not job.metadata:
            return environment
        sizes = {"tensor_model": job.tp, "pipeline_model": job.pp, "data": job.dp, "context": 1, "expert_model": job.ep}
        layout = {f"{name}_parallel_size": size for name, size in sizes.items()}
        layout |= {"sequence_parallel": False, "rank": self.rank, "world_size": job.world_size}
        return {"distributed_args": layout, **environment, "parallel_group_info": self.cluster.group_info(self.rank)}

    def _ops(self, stage: Stage, program: pl.DataFrame, times: Ints) -> pl.DataFrame:
        job = self.job
        columns = dict(zip(FIELDS, times, strict=True))
        zero = EPOCH_NS + self.cluster.clock_offsets_ns[self.host]
        columns |= {name: columns[name] + zero for name in _INSTANTS}
        columns |= self._links(stage)
        columns["mhz"] = np.repeat([self._mhz(step) for step in job.step_numbers], len(stage.ops))
        recorded = (columns["host_end"] > columns["host_start"]) & self._window(len(stage.ops))

        # The vendor numbers each group's operators on each rank by itself, from the start of the process.
        shifts = chance(job, Draw.NUMBERS, self.rank).integers(0, 4, len(self.communicators)) * job.shifted_numbers
        first = {role: 3 + int(shift) for role, shift in zip(self.communicators, shifts, strict=True)}
        keys = {role: group_key(name) for role, name in self.communicators.items()}
        ordinal = col("ordinal") + col("role").replace_strict(first, default=None)
        return (
            program.hstack(pl.DataFrame(columns))
            .lazy()
            .filter(pl.Series(recorded))
            .with_columns(_filled("inputs"), _filled("outputs"), key=col("role").replace_strict(keys, default=None))
            .with_columns(
                name=pl.coalesce("name", pl.format("{}_{}_{}_1", "op_type", col("key").str.slice(-3), ordinal)),
                thread=pl.when(phase="backward").then(self.backward_thread).otherwise(self.pid).cast(pl.Int64),
                duration=col("end") - col("start"),
                block_dim=col("block_dim") * 4 // 5 if self._has_older_chip else "block_dim",
            )
            .collect()
        )

    def _links(self, stage: Stage) -> dict[str, Ints]:
        """Each plane's ends, as positions in the group."""
        links, column = stage.links, self.rank - int(stage.ranks[0])
        roles = np.array([exchange.role for exchange in stage.exchanges], str)
        peers = links.peer[..., column].copy()
        own = np.zeros(len(roles), np.int64)
        for role in self.communicators:
            positions, rows = self.cluster.positions(role), roles == role
            peers[rows], own[rows] = np.where(peers[rows] < 0, -1, positions[peers[rows]]), positions[self.rank]
        found: dict[str, Any] = {"src": own}
        for plane in range(PLANES):
            values = {"dst": peers, "size": links.size[..., column], "rdma": links.rdma[..., column]}
            found |= {f"{name}_{plane + 1}": value[:, plane] for name, value in values.items()}
        spread = np.full((len(found), len(stage.ops)), -1)
        spread[:, stage.comms] = list(found.values())
        return dict(zip(found, np.tile(spread, self.job.steps), strict=True))

    def _window(self, per_step: int) -> NDArray[np.bool_]:
        """Which calls were recorded: ranks may start late in the first step and stop early in the last."""
        total = per_step * self.job.steps
        head, tail = chance(self.job, Draw.EDGES, self.rank).uniform(0.05, 0.4, 2) * per_step * self.job.cut_edges
        return (np.arange(total) >= int(head)) & (np.arange(total) < total - int(tail))

    @property
    def _has_older_chip(self) -> bool:
        return any(fault.kind == "older_chip" and self.rank in self.job.ranks_of(fault) for fault in self.job.faults)

    def _mhz(self, step: int) -> int:
        drops = [fault for fault in self.job.faults if fault.kind == "throttle" and fault.strikes(step)]
        return round(RATED_MHZ / math.prod(fault.factor for fault in drops if self.rank in self.job.ranks_of(fault)))


def _filled(shapes: str) -> pl.Expr:
    filled = col(shapes)
    for slot, value in {"{t}": col("tokens"), "{f}": col("width"), "{g}": 2 * col("width")}.items():
        filled = filled.str.replace_all(slot, value.cast(pl.String), literal=True)
    return filled
