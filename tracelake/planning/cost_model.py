"""The time and memory of a strategy under the one-forward-one-backward schedule. docs/plan.md has the formulas."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracelake.planning.costs import MIB, Profile, Strategy

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Estimate:
    strategy: Strategy
    split: tuple[int, ...]
    stage_ns: tuple[float, ...]  # One micro-batch, forward and backward.
    stage_bytes: tuple[float, ...]
    step_ns: float

    @property
    def peak_bytes(self) -> float:
        return max(self.stage_bytes)


@dataclass(frozen=True)
class CostModel:
    profile: Profile
    devices_per_node: int
    tinker: bool = False  # Keep to Tinker's terms, its quirks included.

    def estimate(self, strategy: Strategy, split: Sequence[int]) -> Estimate:
        stages = [(stage, np.float64(layers)) for stage, layers in enumerate(split)]
        times = tuple(float(self.stage_ns(strategy, *stage)) for stage in stages)
        memory = tuple(float(self.stage_bytes(strategy, *stage)) for stage in stages)
        step_ns = sum(times) + (strategy.microbatches - 1) * max(times)
        if not self.tinker:
            ends = (self._step_end_ns(strategy, stage, layers) for stage, layers in enumerate(split))
            step_ns += max(ends) + self.profile.step_end.rest_ns
        return Estimate(strategy, tuple(split), times, memory, step_ns)

    def stage_ns(self, strategy: Strategy, stage: int, layers: Floats | float) -> Floats | float:
        blocks, layer = strategy.blocks, strategy.blocks.layer
        if stage == 0:
            before = blocks.embedding.forward_ns + blocks.embedding.backward_ns
        else:
            before = self._transfer_ns(strategy, stage, layer.input_bytes)
        if stage == strategy.pp - 1:
            after = blocks.head.forward_ns + blocks.head.backward_ns
        else:
            after = self._transfer_ns(strategy, stage + 1, layer.output_bytes)
        return layers * (layer.forward_ns * (1 + strategy.recompute) + layer.backward_ns) + (before + after)

    def stage_bytes(self, strategy: Strategy, stage: int, layers: Floats | float) -> Floats | float:
        blocks, layer = strategy.blocks, strategy.blocks.layer
        ends = [blocks.embedding] * (stage == 0) + [blocks.head] * (stage == strategy.pp - 1)
        # Weights and gradients, then 32-bit weights and Adam's two moments.
        static = self.weight_bytes(strategy, stage, layers) * (2 + self.profile.bf16 + 6 / strategy.optimizer_shards)
        kept = (
            (blocks.embedding if stage == 0 else layer).input_bytes
            + layers * (layer.input_bytes if strategy.recompute else layer.activation_bytes)
            + sum(block.activation_bytes for block in ends)
        )
        in_flight = min(strategy.pp - stage, strategy.microbatches)
        masks = self.profile.seq_length**2 * (layers if self.tinker else 1)
        working = strategy.recompute * layer.activation_bytes + max(block.reserved_bytes for block in [layer, *ends])
        return static + in_flight * kept + masks + working

    def weight_bytes(self, strategy: Strategy, stage: int, layers: Floats | float) -> Floats | float:
        blocks = strategy.blocks
        ends = blocks.embedding.weight_bytes * (stage == 0) + blocks.head.weight_bytes * (stage == strategy.pp - 1)
        return layers * blocks.layer.weight_bytes + ends

    def gradient_bytes(self, strategy: Strategy, stage: int, layers: int) -> float:
        """What a device sends round its data-parallel ring in a step."""
        gradients = 1 + self.profile.bf16  # In units of the weights: bf16 accumulates gradients in 32 bits.
        volume = gradients + (1 if strategy.dist_opt else gradients)
        return float(self.weight_bytes(strategy, stage, layers)) * volume * (strategy.dp - 1) / strategy.dp

    def _step_end_ns(self, strategy: Strategy, stage: int, layers: int) -> float:
        end, blocks = self.profile.step_end, strategy.blocks
        width = blocks.tp * strategy.dp
        spans_nodes = stage * width // self.devices_per_node != ((stage + 1) * width - 1) // self.devices_per_node
        speed = end.gradient_bytes_per_ns or (self.profile.inter_node if spans_nodes else self.profile.intra_node)[-1]
        traffic = self.gradient_bytes(strategy, stage, layers) / speed
        if end.overlaps:
            last_backward = layers * (blocks.layer.backward_ns + strategy.recompute * blocks.layer.forward_ns)
            traffic = max(traffic * min(end.exposed_layers / layers, 1), traffic - last_backward)
        updated = float(self.weight_bytes(strategy, stage, layers)) / strategy.optimizer_shards
        return traffic + updated * end.optimizer_ns_per_byte

    def _transfer_ns(self, strategy: Strategy, into_stage: int, size: float) -> float:
        if not size:
            return 0
        width = strategy.blocks.tp * strategy.dp
        column = math.floor(math.log2(size / MIB))
        if self.tinker:
            # Tinker reads one column too low, and takes a MiB for a million bytes.
            crosses, column, size = into_stage * width % self.devices_per_node == 0, column - 1, size / MIB * 1e6
        else:
            first, last = (into_stage - 1) * width, (into_stage + 1) * width - 1
            crosses = first // self.devices_per_node != last // self.devices_per_node
        speeds = self.profile.inter_node if crosses else self.profile.intra_node
        return size / speeds[min(max(column, 0), len(speeds) - 1)]
