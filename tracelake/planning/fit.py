"""Whether measured blocks are of the model that the user describes."""

import math
from collections.abc import Mapping
from dataclasses import replace

from tracelake.errors import UsageError
from tracelake.planning.costs import MIB, Profile
from tracelake.planning.shape import Shape

# Biases, norms, shared experts and a padded vocabulary are not in a shape.
_TOLERANCE = 0.1
# Without the feed-forward width, a layer's weights are known only roughly.
_ROUGH_TOLERANCE = 0.5
_FEED_FORWARD = {"ffn_hidden_size", "num_experts"}


def fitted(profile: Profile, told: Mapping[str, int], source: str) -> Profile:
    """The measurements that suit these fields of a `Shape`. It is an error if they are of another model."""
    blocks = min(profile.variants, key=lambda variant: (variant.tp, variant.ep))
    tokens = profile.seq_length * blocks.mbs / (blocks.tp if blocks.sp else 1)
    width = round(blocks.layer.input_bytes / 2 / tokens)
    known = {"num_layers": profile.layers, "seq_length": profile.seq_length, "hidden_size": width, "vocab_size": 1}
    shape = Shape(**{**known, **told})

    def refusal(what: str, measured: str, expected: str) -> UsageError:
        return UsageError(
            f"{source} was measured on another model: {what} {measured}, where the shape given has {expected}. "
            "Measure this model with Tinker, or plan from a run of it"
        )

    if not math.isclose(shape.hidden_size, width, rel_tol=_TOLERANCE / 10):
        raise refusal("its hidden size is", str(width), str(shape.hidden_size))
    if told.keys() & _FEED_FORWARD:
        tolerance = _TOLERANCE if shape.ffn_hidden_size else _ROUGH_TOLERANCE
        # A feed-forward block without a gate has two matrices in place of three.
        ungated = replace(shape, ffn_hidden_size=shape.ffn_hidden_size and shape.ffn_hidden_size * 2 // 3)
        # Where the heads are not told, keys and values may be shared by any number of them.
        grouped = [replace(one, num_attention_heads=width, num_query_groups=1) for one in (shape, ungated)]
        shapes = [shape, ungated, *([] if shape.num_query_groups else grouped)]
        weights = [one.layer_weight_bytes(blocks.tp, blocks.ep) for one in shapes]
        if not any(math.isclose(size, blocks.layer.weight_bytes, rel_tol=tolerance) for size in weights):
            raise refusal("a layer's weights take", _mib(blocks.layer.weight_bytes), _mib(weights[0]))
    measured, expected = blocks.embedding.weight_bytes, shape.vocabulary_weight_bytes(blocks.tp)
    if "vocab_size" in told and not math.isclose(expected, measured, rel_tol=2 * _TOLERANCE):
        raise refusal("its embedding takes", _mib(measured), _mib(expected))
    variants = [one for one in profile.variants if not shape.num_attention_heads or shape.allows_tp(one.tp)]
    if not variants:
        raise UsageError(f"none of the tensor parallel sizes measured in {source} divides the heads of the shape given")
    notes = ["the measurements do not show how many experts a token uses, so --moe-router-topk was not checked"]
    return replace(profile, variants=tuple(variants), notes=(*profile.notes, *notes * ("moe_router_topk" in told)))


def _mib(size: float) -> str:
    return f"{size / MIB:,.0f} MiB"
