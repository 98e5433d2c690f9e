"""The operators of a model's passes, in the order that the host thread issues them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from tracelake.simulation.job import Job

TOKENS = 4096
HIDDEN = 2048
# Widths are one rank's shard, whatever tp is: the model grows with the job.
ATTENTION = 4096
FEED_FORWARD = 8192
EXPERTS_PER_RANK = 4
LAYER_PARAMETERS = HIDDEN * (4 * ATTENTION + 3 * FEED_FORWARD)
# Small, so that the loss leaves the last stage level with the others.
_VOCABULARY = 128
DECODED_TOKENS = 64
_FLOPS_PER_NS = 220_000
_ELEMENT_BYTES = {"BFP16": 2, "FP32": 4}


@dataclass(frozen=True)
class Exchange:
    """A collective, or one end of a pipeline transfer."""

    kind: str
    role: str
    count: int
    data_type: str = "BFP16"
    toward: int = 0  # The neighbouring stage, +1 or -1; 0 for a collective.
    sends: bool = False
    receives: bool = False
    overlaps: bool = False  # Compute goes on without waiting for it.
    weights_of: int | None = None  # The layer whose weights it gathers.

    @property
    def payload(self) -> int:
        return self.count * _ELEMENT_BYTES[self.data_type]


@dataclass(frozen=True)
class Op:
    """One call of the host thread. `gc` and `item` happen only where a fault asks for them."""

    kind: Literal["kernel", "comm", "copy", "load", "sync", "gc", "item"]
    operator: str | None = None  # The framework's name for it.
    api: str | None = None  # The wrapper inside that, which launches.
    op_type: str | None = None
    core: str | None = None
    inputs: str | None = None  # Shapes, with {t} for the tokens and {f} and {g} for the feed-forward widths.
    outputs: str | None = None
    base_ns: int = 0
    token_power: int = 1  # Time grows with this power of the tokens.
    exchange: Exchange | None = None
    meets: str | None = None  # A kernel that first waits for the other members of the group of this role.
    joins: bool = False  # Waits for the overlapped gradient reductions.
    needs_weights: int | None = None  # Waits for the gathering of this layer's weights.
    microbatch: int | None = None
    phase: str | None = None
    layer: int | None = None
    block: str | None = None
    sequence: int | None = None  # Ties a backward operator to its forward one.


def forward(job: Job, stage: int, microbatch: int, chunk: int = 0) -> Iterator[Op]:
    if chunk == 0:
        yield Op("load", "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__")
        if microbatch == 0:
            yield Op("gc")
        yield Op("copy", "aten::copy_", "acl_memcpy_host_to_device", base_ns=12_000)
    for op in _with_gathers(job, _model(job, stage, microbatch, chunk)):
        yield op
        if op.op_type == "RmsNorm":
            yield Op("item", "aten::item")


def backward(job: Job, stage: int, microbatch: int, chunk: int = 0) -> Iterator[Op]:
    ops = []
    is_reduced = job.dp > 1 and (job.sharding == "fsdp" or microbatch == job.microbatches - 1)
    reduction = Exchange("allReduce" if job.sharding == "ddp" else "reduceScatter", "dp", LAYER_PARAMETERS)
    for made in reversed(_model(job, stage, microbatch, chunk)):
        ops += [replace(op, sequence=made.sequence, layer=made.layer) for op in _gradients(made)]
        if made.op_type == "RmsNorm" and is_reduced:
            ops.append(communicate(replace(reduction, overlaps=True)))
    for op in _with_gathers(job, ops):
        yield replace(op, microbatch=microbatch, phase="backward", layer=None, block=None)


def decode(job: Job) -> Iterator[Op]:
    """One token for each sequence of a batch. The host reads the tokens before it goes on."""
    for op in forward(job, 0, 0):
        exchange = op.exchange and replace(op.exchange, count=DECODED_TOKENS * HIDDEN)
        yield replace(op, exchange=exchange)
    yield Op("sync", "aten::item")


def _with_gathers(job: Job, ops: list[Op]) -> Iterator[Op]:
    """Under FSDP, each layer's weights are gathered while the layer before it runs."""
    layers = list(dict.fromkeys(op.layer for op in ops if op.layer is not None))
    if job.sharding != "fsdp" or job.dp == 1:
        yield from ops
        return
    gathers = [Exchange("allGather", "dp", LAYER_PARAMETERS, overlaps=True, weights_of=layer) for layer in layers]
    yield communicate(gathers.pop(0))
    for op in ops:
        if layers and op.layer == layers[0]:
            yield from map(communicate, gathers[:1])
            op, gathers = replace(op, needs_weights=layers.pop(0)), gathers[1:]
        yield op


def _model(job: Job, stage: int, microbatch: int, chunk: int) -> list[Op]:
    ops = []
    place, layers = chunk * job.pp + stage, job.layers // job.virtual_stages
    if place == 0:
        ops.append(_vector("aten::embedding", "Embedding", "GatherV2", f"{_VOCABULARY},{HIDDEN};{{t}}", 20_000))
    for layer in range(place * layers, (place + 1) * layers):
        ops += [replace(op, layer=layer) for op in _layer(job)]
    if place == job.pp * job.virtual_stages - 1:
        ops.append(_matmul(HIDDEN, _VOCABULARY))
        ops.append(_vector("aten::_log_softmax", "LogSoftmax", "LogSoftmaxV2", f"{{t}},{_VOCABULARY}", 10_000))
    # Chunks differ in length, so each has room for the longest.
    room = len(ops) if job.virtual_stages == 1 else layers * len(_layer(job)) + 2
    first = (microbatch * job.virtual_stages + chunk) * room
    return [
        replace(op, microbatch=microbatch, phase="forward", sequence=None if op.exchange else index)
        for index, op in enumerate(ops, first)
    ]


def _layer(job: Job) -> list[Op]:
    stream, heads = f"{{t}},{HIDDEN}", f"{{t}},1,{ATTENTION}"
    reduce = [communicate(Exchange("allReduce", "tp", TOKENS * HIDDEN))] * (job.tp > 1)
    route = [communicate(Exchange("alltoallv", "exp", TOKENS * HIDDEN))] * (job.ep > 1)
    if job.fused_communication:
        # Names that say nothing of communication, as those of new kernels do.
        reduce = [replace(_vector("npu::merge_shards", "MergeShards", "MergeShards", stream, 400_000), meets="tp")] * (
            job.tp > 1
        )
        route = [replace(_vector("npu::route_tokens", "RouteTokens", "RouteTokens", stream, 300_000), meets="exp")] * (
            job.ep > 1
        )
    flash = Op(
        "kernel",
        "npu::npu_fusion_attention",
        "aclnnFlashAttentionScore",
        "FlashAttentionScore",
        "MIX_AIC",
        f"{heads};{heads};{heads}",
        heads,
        base_ns=1_400_000,
        token_power=2,
    )
    attention = [_matmul(HIDDEN, 3 * ATTENTION), flash, _matmul(ATTENTION, HIDDEN), *reduce]
    gate = replace(_vector("npu::npu_swiglu", "SwiGlu", "SwiGlu", "{t},{g}", 150_000), outputs="{t},{f}")
    linear = _grouped_matmul if job.ep > 1 else _matmul
    feed_forward = [*route, linear(HIDDEN, "{g}"), gate, linear("{f}", HIDDEN), *route, *reduce]
    return [
        _vector("npu::npu_rms_norm", "RmsNorm", "RmsNorm", f"{stream};{HIDDEN}", 45_000),
        *(replace(op, block="SelfAttention") for op in attention),
        *(replace(op, block="MoELayer" if job.ep > 1 else "MLP") for op in feed_forward),
        _vector("aten::add", "Add", "Add", f"{stream};{stream}", 35_000),
    ]


def _gradients(op: Op) -> list[Op]:
    if op.exchange:
        return [communicate(op.exchange)]
    if op.op_type == "Add":
        return []
    if op.meets:
        return [op]
    if op.core == "AI_CORE":
        data, weight = str(op.inputs).split(";")[:2]
        extra = str(op.inputs).removeprefix(f"{data};{weight}")
        return [
            replace(op, inputs=f"{op.outputs};{weight}{extra}", outputs=data),
            replace(op, inputs=f"{op.outputs};{data}{extra}", outputs=weight),
        ]
    op = replace(op, operator=f"{op.operator}_backward", api=f"{op.api}Grad", op_type=f"{op.op_type}Grad")
    return [replace(op, base_ns=2 * op.base_ns)]


def optimizer(job: Job) -> Iterator[Op]:
    shard = str(LAYER_PARAMETERS // (1 if job.sharding == "ddp" else job.dp))
    norm = _vector("aten::linalg_vector_norm", "LinalgVectorNorm", "LpNormV2", shard, 80_000)
    yield replace(norm, outputs="1", token_power=0, joins=True)
    if job.tp * job.pp > 1:
        yield communicate(Exchange("allReduce", "mp", 1, "FP32"))
    # The host reads the norm to clip by it. What follows is still running when the host's step ends.
    yield Op("sync", "aten::item")
    update = _vector("npu::npu_apply_adam_w", "ApplyAdamWV2", "ApplyAdamWV2", ";".join([shard] * 4), 600_000)
    scale = _vector("aten::mul_", "InplaceMuls", "Muls", shard, 300_000)
    for op in [scale, update] * job.layers:
        yield replace(op, outputs=shard, token_power=0)
    if job.dp > 1 and job.sharding == "optimizer":
        yield communicate(Exchange("allGather", "dp", LAYER_PARAMETERS))


def _matmul(inner: int | str, outer: int | str) -> Op:
    widths = {"{f}": FEED_FORWARD, "{g}": 2 * FEED_FORWARD}
    flops = 2 * TOKENS * int(widths.get(str(inner), inner)) * int(widths.get(str(outer), outer))
    shapes = f"{{t}},{inner};{outer},{inner}", f"{{t}},{outer}"
    return Op("kernel", "aten::matmul", "aclnnMatmul", "MatMulV3", "AI_CORE", *shapes, base_ns=flops // _FLOPS_PER_NS)


def _grouped_matmul(inner: int | str, outer: int | str) -> Op:
    return replace(
        _matmul(inner, outer),
        operator="npu::npu_grouped_matmul",
        api="aclnnGroupedMatmulV4",
        op_type="GroupedMatmul",
        inputs=f"{{t}},{inner};{EXPERTS_PER_RANK},{inner},{outer};;;;;;{EXPERTS_PER_RANK};",
    )


def _vector(operator: str, api: str, op_type: str, inputs: str, base_ns: int) -> Op:
    outputs = f"{{t}},{HIDDEN}" if op_type == "GatherV2" else inputs.partition(";")[0]
    return Op("kernel", operator, f"aclnn{api}", op_type, "AI_VECTOR_CORE", inputs, outputs, base_ns=base_ns)


def communicate(exchange: Exchange) -> Op:
    operator, api = {
        "allReduce": ("c10d::allreduce_", "HcclAllreduce"),
        "allGather": ("c10d::_allgather_base_", "HcclAllGather"),
        "reduceScatter": ("c10d::_reduce_scatter_base_", "HcclReduceScatter"),
        "alltoallv": ("c10d::alltoall_base_", "HcclAlltoAllV"),
        "batchSendRecv": ("c10d::batch_isend_irecv", "HcclBatchSendRecv"),
        "send": ("c10d::send", "HcclSend"),
        "receive": ("c10d::recv_", "HcclRecv"),
    }[exchange.kind]
    return Op("comm", operator, api, f"hcom_{exchange.kind}_", exchange=exchange)
