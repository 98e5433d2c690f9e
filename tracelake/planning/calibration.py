"""Turning an ordinary profile of one strategy into block costs for all of them."""

from dataclasses import dataclass, replace
from itertools import product
from statistics import median

import polars as pl

from tracelake.errors import UsageError
from tracelake.planning.cost_model import CostModel
from tracelake.planning.costs import MIB, Block, Blocks, Profile, StepEnd, Strategy
from tracelake.planning.profiled_run import ProfiledRun
from tracelake.planning.shape import Shape

ASSUMED_GB_PER_S = 18.0
_SIZES = (1, 2, 4, 8)
_POOR_FIT = 0.1


@dataclass(frozen=True)
class _Times:
    """One micro-batch of the profiled run through one layer, forward and backward, and through the head."""

    compute_ns: float
    tensor_ns: float
    expert_ns: float
    idle_ns: float
    head_ns: float


def calibrate(run: ProfiledRun, shape: Shape, *, devices_per_node: int) -> Profile:
    settings = run.settings
    if shape.num_experts % settings["ep"]:
        raise UsageError(f"the run has ep {settings['ep']}; give --num-experts, a multiple of that")
    times = _times(run, shape)
    transfer_ns = run.stages["transfer_ns"][0]
    sent = shape.stream_bytes(settings["mbs"]) / (settings["tp"] if settings["sp"] else 1)
    speed = sent / transfer_ns if transfer_ns and settings["pp"] > 1 else ASSUMED_GB_PER_S
    notes = [
        "calibrated on " + ", ".join(f"{name}={int(value)}" for name, value in sorted(settings.items())),
        *[f"no pipeline transfer was measured, so links count as {speed:g} GB/s"] * (speed == ASSUMED_GB_PER_S),
        *[f"only {run.stages.height} of {settings['pp']} stages were captured"] * (run.stages.height < settings["pp"]),
        *["without --num-attention-heads, only the run's own tp is tried"] * (not shape.num_attention_heads),
    ]
    if (spread := max(run.stages["spread"])) > _POOR_FIT:
        notes.append(f"ranks of one stage differ by up to {spread:.0%}, which skews the costs; prefer a healthy run")
    own = (settings["tp"], bool(settings["sp"]), settings["ep"], settings["mbs"])
    strategy = Strategy(
        blocks=_blocks(run, shape, times, speed, *own),
        pp=settings["pp"],
        dp=settings["dp"],
        microbatches=run.microbatches,
        recompute=bool(settings["recompute"]),
        dist_opt=bool(settings["dist_opt"]),
    )
    profile = Profile(
        layers=shape.num_layers,
        seq_length=shape.seq_length,
        bf16=True,
        variants=(),
        intra_node=(speed,),
        inter_node=(speed,),
        unmeasured=(
            *(name for name in ("pp", "dp") if settings[name] == 1),
            *["nodes"] * (settings["tp"] * settings["pp"] * settings["dp"] <= devices_per_node),
        ),
        measured_with=tuple((name, bool(settings[name])) for name in ("recompute", "dist_opt")),
    )
    end = _step_end(run, CostModel(profile, devices_per_node), strategy)
    model = _with_stalls(CostModel(replace(profile, step_end=end), devices_per_node), run, strategy)
    rest_ns = run.step_ns - model.estimate(strategy, run.split).step_ns
    if abs(rest_ns) > _POOR_FIT * run.step_ns:
        notes.append(
            f"the model misses the run's own step time by {abs(rest_ns) / run.step_ns:.0%}, so treat the times as "
            "rough; a slow rank or an idle host may be the cause"
        )
    scale, reserve, note = _memory(run, model, strategy)
    variants = (_blocks(run, shape, times, speed, *sizes) for sizes in sorted({own, *_sizes(shape, own)}))
    return replace(
        model.profile,
        variants=tuple(_with_memory(blocks, scale, reserve) for blocks in variants),
        # A model that overshoots is left to: a negative constant could outweigh a short step.
        step_end=replace(end, rest_ns=max(rest_ns, 0)),
        notes=(*notes, note),
        advised_split=run.advised_split,
    )


def _sizes(shape: Shape, own: tuple[int, bool, int, int]) -> list[tuple[int, bool, int, int]]:
    tps = [(own[0], own[1]), *((tp, tp > 1) for tp in _SIZES if tp != own[0] and shape.allows_tp(tp))]
    eps = [ep for ep in range(1, min(shape.num_experts, 1024) + 1) if shape.num_experts % ep == 0]
    return [(tp, sp, ep, mbs) for (tp, sp), ep, mbs in product(tps, eps, {own[3], *_SIZES})]


def _times(run: ProfiledRun, shape: Shape) -> _Times:
    # Recomputation repeats the forward pass: a third of the compute, and half of the communication.
    again = run.settings["recompute"]
    stages, last = run.stages, run.settings["pp"] - 1

    def per_layer(column: str, rows: pl.DataFrame = stages) -> float:
        return float(median(rows[column] / rows["layers"])) / run.microbatches

    inner, final = stages.filter(pl.col("stage") < last), stages.filter(stage=last)
    if inner.height:
        compute = per_layer("compute_ns", inner) / (1 + again / 3)
    else:
        compute = per_layer("compute_ns") / (1 + again / 3 + shape.head_in_layers / run.split[-1])
    head = compute * shape.head_in_layers
    if inner.height and final.height:
        head = max(0, run.split[-1] * (per_layer("compute_ns", final) - per_layer("compute_ns", inner)))
    tensor, expert = (per_layer(column) / (1 + again / 2) for column in ("tensor_ns", "expert_ns"))
    return _Times(compute, tensor, expert, per_layer("idle_ns") / (1 + again / 3), head)


def _blocks(
    run: ProfiledRun, shape: Shape, times: _Times, speed: float, tp: int, sp: bool, ep: int, mbs: int
) -> Blocks:
    base = run.settings
    tokens = mbs / base["mbs"]
    work = tokens * base["tp"] / tp
    stream = shape.stream_bytes(mbs) / (tp if sp else 1)

    def ring(size: int, measured_size: int, measured_ns: float, volume: float) -> float:
        """A member of a group of n keeps 1/n of the data and sends the rest."""
        whole_ns = measured_ns / (1 - 1 / measured_size) if measured_size > 1 else volume / speed
        return whole_ns * (1 - 1 / size)

    compute = times.compute_ns * work + times.idle_ns
    # Four all-reduces a layer, each sending its data twice; and four all-to-alls.
    traffic = ring(tp, base["tp"], times.tensor_ns * tokens, 8 * shape.stream_bytes(mbs))
    traffic += ring(ep, base["ep"], times.expert_ns * work, 4 * stream * shape.active_experts)
    vocabulary, head_ns, logits = shape.vocabulary_weight_bytes(tp), times.head_ns * work, shape.logit_bytes(tp, mbs)
    return Blocks(
        tp=tp,
        sp=sp,
        ep=ep,
        mbs=mbs,
        embedding=Block(0, 0, 0, stream, vocabulary, stream),
        layer=Block(
            forward_ns=compute / 3 + traffic / 2,
            backward_ns=compute * 2 / 3 + traffic / 2,
            input_bytes=stream,
            output_bytes=stream,
            weight_bytes=shape.layer_weight_bytes(tp, ep),
            activation_bytes=shape.layer_activation_bytes(tp, sp, mbs),
        ),
        head=Block(head_ns / 3, head_ns * 2 / 3, stream, 0, vocabulary, stream + logits, reserved_bytes=logits),
        extrapolated=(
            *(name for name, size in {"tp": tp, "ep": ep, "mbs": mbs}.items() if size != base[name]),
            *["head"] * (base["pp"] - 1 not in run.stages["stage"]),
        ),
    )


def _step_end(run: ProfiledRun, model: CostModel, strategy: Strategy) -> StepEnd:
    # The first stage finishes last, so its gradient traffic includes the least waiting.
    first = run.stages.row(0, named=True)
    stage, layers = first["stage"], first["layers"]
    updated = float(model.weight_bytes(strategy, stage, layers)) / strategy.optimizer_shards
    end = StepEnd(optimizer_ns_per_byte=first["optimizer_ns"] / updated)
    if strategy.dp == 1 or not first["gradient_ns"]:
        # A ring runs in both directions at once.
        return replace(end, gradient_bytes_per_ns=2 * model.profile.intra_node[0])
    exposed = first["exposed_gradient_ns"] / first["gradient_ns"]
    return replace(
        end,
        gradient_bytes_per_ns=model.gradient_bytes(strategy, stage, layers) / first["gradient_ns"],
        overlaps=layers == 1 or exposed < 0.9,
        exposed_layers=exposed * layers,
    )


def _with_stalls(model: CostModel, run: ProfiledRun, strategy: Strategy) -> CostModel:
    """Blocking transfers also stall their neighbours. Charge them the time left unexplained, up to double."""

    def slowed(factor: float) -> CostModel:
        speeds = (model.profile.intra_node[0] / factor,)
        return replace(model, profile=replace(model.profile, intra_node=speeds, inter_node=speeds))

    plain_ns, doubled_ns = (slowed(factor).estimate(strategy, run.split).step_ns for factor in (1, 2))
    if strategy.pp == 1 or run.step_ns <= plain_ns:
        return model
    return slowed(min(2, 1 + (run.step_ns - plain_ns) / (doubled_ns - plain_ns)))


def _memory(run: ProfiledRun, model: CostModel, strategy: Strategy) -> tuple[float, float, str]:
    """The factor on a layer's activations, and the allocator's slack, that explain the first stage's peak."""
    if not run.first_stage_memory:
        return 1, 0, "the run recorded no memory for its first stage, so peak_bytes comes from the model's shape alone"
    allocated, reserved = run.first_stage_memory
    without, whole = (
        float(model.stage_bytes(replace(strategy, blocks=_with_memory(strategy.blocks, scale, 0)), 0, run.split[0]))
        for scale in (0, 1)
    )
    scale = (allocated - without) / (whole - without)
    peak = f"the first stage's recorded peak of {allocated / MIB:,.0f} MiB"
    if not 0.25 <= scale <= 4:
        return 1, 0, f"{peak} is far from the shape's {whole / MIB:,.0f} MiB and was not used; check the shape"
    return scale, max(0, reserved - allocated), f"activations are scaled by {scale:.2f} to match {peak}"


def _with_memory(blocks: Blocks, scale: float, reserve: float) -> Blocks:
    return replace(
        blocks,
        layer=replace(blocks.layer, activation_bytes=blocks.layer.activation_bytes * scale, reserved_bytes=reserve),
        head=replace(blocks.head, reserved_bytes=blocks.head.reserved_bytes + reserve),
    )
