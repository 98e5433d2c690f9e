"""A transformer's shape, and the sizes that follow from it."""

from dataclasses import dataclass

_BYTES = 2  # Of a weight or an activation.


@dataclass(frozen=True, kw_only=True)
class Shape:
    """Named as Megatron's flags are. The feed-forward block is taken to be gated."""

    num_layers: int
    hidden_size: int
    seq_length: int
    vocab_size: int
    ffn_hidden_size: int | None = None
    num_attention_heads: int | None = None
    num_query_groups: int | None = None
    kv_channels: int | None = None
    num_experts: int = 1
    moe_router_topk: int = 2

    def allows_tp(self, tp: int) -> bool:
        sizes = self.hidden_size, self.ffn_hidden_size, self.num_attention_heads, self.num_query_groups
        return self.num_attention_heads is not None and all(size % tp == 0 for size in sizes if size)

    def layer_weight_bytes(self, tp: int, ep: int) -> float:
        return _BYTES * (self._attention_parameters + self._expert_parameters * self.num_experts / ep) / tp

    def vocabulary_weight_bytes(self, tp: int) -> float:
        return _BYTES * self.vocab_size * self.hidden_size / tp

    def stream_bytes(self, mbs: int) -> float:
        """One micro-batch between two layers, before sequence parallelism cuts it up."""
        return _BYTES * self.seq_length * mbs * self.hidden_size

    def layer_activation_bytes(self, tp: int, sp: bool, mbs: int) -> float:
        """What a layer keeps for its backward pass, with fused attention."""
        whole = 4 * self.hidden_size  # The inputs and outputs of two norms.
        cut = self._attention_parameters / self.hidden_size + 3 * self._feed_forward * self.active_experts
        return _BYTES * self.seq_length * mbs * (whole / (tp if sp else 1) + cut / tp)

    def logit_bytes(self, tp: int, mbs: int) -> float:
        return 4 * self.seq_length * mbs * self.vocab_size / tp

    @property
    def head_in_layers(self) -> float:
        """The output layer's arithmetic, as a multiple of one layer's."""
        weights = self._attention_parameters + self._expert_parameters * self.active_experts
        return self.vocab_size * self.hidden_size / (weights + self.seq_length * self._attention_width)

    @property
    def active_experts(self) -> int:
        return min(self.moe_router_topk, self.num_experts)

    @property
    def _feed_forward(self) -> float:
        return self.ffn_hidden_size or 8 * self.hidden_size / 3

    @property
    def _expert_parameters(self) -> float:
        return 3 * self.hidden_size * self._feed_forward

    @property
    def _attention_width(self) -> int:
        return (self.kv_channels or 0) * (self.num_attention_heads or 0) or self.hidden_size

    @property
    def _attention_parameters(self) -> float:
        heads = self.num_attention_heads
        key_share = (self.num_query_groups or heads) / heads if heads else 1
        return self.hidden_size * self._attention_width * (2 + 2 * key_share)
