"""Searching the strategies, and for each the best split of the layers."""

from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np

from tracelake.errors import UsageError
from tracelake.planning.cost_model import CostModel, Estimate, Floats
from tracelake.planning.costs import MIB, Strategy

MAX_LAYERS = 512
_TINKER_SPLITS = 5
# Predictions this close are within the model's error, so the user is not given two answers.
_SAME_TIME = 0.03


def search(
    model: CostModel,
    *,
    devices: int,
    global_batch: int,
    limit_bytes: float,
    fixed: Mapping[str, int] | None = None,
    split: tuple[int, ...] | None = None,
) -> list[Estimate]:
    """Every strategy that fits, fastest first. `fixed` pins any of the settings that `settings_of` names."""
    layers, fixed = model.profile.layers, dict(fixed or {})
    if layers > MAX_LAYERS:
        raise UsageError(f"the model has {layers:,} layers; the limit is {MAX_LAYERS}")
    if split:
        if sum(split) != layers or min(split) < 1:
            raise UsageError(f"the split must deal out all {layers} layers, at least one to each stage")
        fixed.setdefault("pp", len(split))
    strategies = [
        strategy
        for strategy in _strategies(model, devices, global_batch)
        if fixed.items() <= settings_of(strategy).items() and (not split or len(split) == strategy.pp)
    ]
    if not strategies:
        asked = "".join(f", {name} {value}" for name, value in fixed.items())
        known = "; ".join(f"tp {one.tp} ep {one.ep} mbs {one.mbs}" for one in model.profile.variants[:12])
        raise UsageError(
            f"no strategy divides {devices} devices and a global batch of {global_batch}{asked}. Devices must equal "
            f"tp x pp x dp, and the batch be a multiple of dp x mbs. Costs are known for: {known}."
        )
    if split:
        estimates = [model.estimate(strategy, split) for strategy in strategies]
    else:
        estimates = [estimate for strategy in strategies for estimate in _splits(model, strategy, limit_bytes)]
    if fitting := [estimate for estimate in estimates if estimate.peak_bytes < limit_bytes]:
        # Where times tie, a measured strategy is worth more than an extrapolated one.
        return sorted(fitting, key=lambda one: (round(one.step_ns), one.strategy.blocks.extrapolated, one.peak_bytes))
    leanest = estimates or [model.estimate(one, best_split(_tables(model, one)[1]) or ()) for one in strategies]
    least = min(estimate.peak_bytes for estimate in leanest)
    raise UsageError(f"nothing fits in {limit_bytes / MIB:,.0f} MiB: the leanest strategy needs {least / MIB:,.0f} MiB")


def settings_of(strategy: Strategy) -> dict[str, int]:
    blocks = strategy.blocks
    sizes = {"tp": blocks.tp, "pp": strategy.pp, "dp": strategy.dp, "ep": blocks.ep, "mbs": blocks.mbs}
    return sizes | {"sp": blocks.sp, "recompute": strategy.recompute, "dist_opt": strategy.dist_opt}


def best_split(costs: Floats) -> tuple[int, ...] | None:
    """Layers per stage that make the costliest stage cheapest; None if every split is infinite.

    `costs[stage, n]` is the stage's cost with n layers, for n from 0 to all of them.
    """
    counts = np.arange(costs.shape[1])
    earlier = counts[:, None] - counts  # Of `row` layers so far, those left to earlier stages if this takes `column`.
    best = np.where(counts == 0, 0, np.inf)
    taken = []
    for stage_costs in costs:
        options = np.where((earlier >= 0) & (counts > 0), np.maximum(best[earlier], stage_costs), np.inf)
        taken.append(options.argmin(axis=1))
        best = options.min(axis=1)
    if np.isinf(best[-1]):
        return None
    split: list[int] = []
    for choices in reversed(taken):
        split.insert(0, int(choices[counts[-1] - sum(split)]))
    return tuple(split)


def _strategies(model: CostModel, devices: int, global_batch: int) -> Iterator[Strategy]:
    for blocks, pp in product(model.profile.variants, range(1, min(model.profile.layers, devices) + 1)):
        dp = devices // (blocks.tp * pp)
        if devices % (blocks.tp * blocks.ep * pp) or global_batch % (dp * blocks.mbs):
            continue
        # Tensor-parallel times hold only inside a node.
        if not model.tinker and devices > model.devices_per_node and model.devices_per_node % blocks.tp:
            continue
        can_shard = dp > 1 and not (model.tinker and blocks.ep > 1)
        for dist_opt, recompute in product((False, True)[: 1 + can_shard], (False, True)):
            count = global_batch // (dp * blocks.mbs)
            yield Strategy(blocks=blocks, pp=pp, dp=dp, microbatches=count, recompute=recompute, dist_opt=dist_opt)


def _tables(model: CostModel, strategy: Strategy) -> tuple[Floats, Floats]:
    counts = np.arange(model.profile.layers + 1, dtype=np.float64)
    times = np.array([model.stage_ns(strategy, stage, counts) for stage in range(strategy.pp)])
    return times, np.array([model.stage_bytes(strategy, stage, counts) for stage in range(strategy.pp)])


def _splits(model: CostModel, strategy: Strategy, limit_bytes: float) -> Iterator[Estimate]:
    """The fastest split that fits. Tinker goes on to slower ones, each leaner than the last."""
    times, memory = _tables(model, strategy)
    for _ in range(_TINKER_SPLITS if model.tinker else 1):
        split = best_split(np.where(memory < limit_bytes, times, np.inf))
        if split is None:
            return
        estimate = model.estimate(strategy, split)
        yield _as_advised(model, estimate, limit_bytes)
        limit_bytes = estimate.peak_bytes - 1


def _as_advised(model: CostModel, best: Estimate, limit_bytes: float) -> Estimate:
    split = model.profile.advised_split
    if (len(split), sum(split)) != (best.strategy.pp, model.profile.layers):
        return best
    advised = model.estimate(best.strategy, split)
    return advised if advised.peak_bytes < limit_bytes and advised.step_ns <= (1 + _SAME_TIME) * best.step_ns else best
