"""What a model costs on one device, however that was learnt."""

from dataclasses import dataclass

MIB = 1 << 20


@dataclass(frozen=True)
class Block:
    """One micro-batch through one block. Times include the communication inside it; weights are 16-bit."""

    forward_ns: float
    backward_ns: float
    input_bytes: float
    output_bytes: float
    weight_bytes: float
    activation_bytes: float
    reserved_bytes: float = 0


@dataclass(frozen=True, kw_only=True)
class Blocks:
    """The model's blocks under one way of cutting a layer up."""

    tp: int
    sp: bool
    ep: int
    mbs: int
    embedding: Block
    layer: Block
    head: Block  # The final norm, the output layer and the loss.
    extrapolated: tuple[str, ...] = ()  # The sizes that differ from what was measured.


@dataclass(frozen=True, kw_only=True)
class StepEnd:
    """What a step costs beyond its micro-batches."""

    gradient_bytes_per_ns: float | None = None  # None: as fast as the links.
    overlaps: bool = True
    exposed_layers: float = 1  # Even with overlap, the traffic of this many layers has no compute beside it.
    optimizer_ns_per_byte: float = 0
    rest_ns: float = 0


@dataclass(frozen=True, kw_only=True)
class Profile:
    layers: int
    seq_length: int
    bf16: bool
    variants: tuple[Blocks, ...]
    intra_node: tuple[float, ...]  # GB/s for messages of 1, 2, 4... MiB; the last holds for all larger ones.
    inter_node: tuple[float, ...]
    step_end: StepEnd = StepEnd()
    unmeasured: tuple[str, ...] = ()  # Of pp, dp and nodes, those that were 1 where it was measured.
    measured_with: tuple[tuple[str, bool], ...] = ()  # Switches that were measured in one position only.
    advised_split: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()  # Input that could not be read.


@dataclass(frozen=True, kw_only=True)
class Strategy:
    """Everything but the split of the layers."""

    blocks: Blocks
    pp: int
    dp: int
    microbatches: int
    recompute: bool
    dist_opt: bool

    @property
    def global_batch(self) -> int:
        return self.dp * self.microbatches * self.blocks.mbs

    @property
    def optimizer_shards(self) -> int:
        # An expert's state can be spread only over the ranks that hold that expert.
        return self.dp // self.blocks.ep if self.dist_opt else 1
