"""Steps where no kernel is known for a landmark: the longest stretch that repeats evenly over the whole capture."""

import numpy as np

from tracelake.readers.common.unmarked.sequence import KernelSequence, Places, count_between

# Fewer types are a benchmark's loop over an operator, not a model.
_LEAST_TYPES = 3
# The rarest types are tried as anchors, each as if it ran up to so many times a step.
_ANCHORS, _MOST_CALLS = 32, 8
# Sound steps differ by a few kernels, as for logging.
_UNEVEN_SHARE = 0.05
# Layers repeat too. Only a step has a pause of this many mean gaps before it.
_PAUSE_FACTOR = 10


def cut_at_repeats(sequence: KernelSequence) -> Places | None:
    computing = np.flatnonzero(~sequence.has("communication"))
    types = sequence.types[computing]
    if (anchors := _anchors(types)) is None:
        return None
    start, end = (sequence.rows[name].to_numpy()[computing] for name in ("start_ns", "end_ns"))
    gaps = np.append(0, np.maximum(start[1:] - np.maximum.accumulate(end)[:-1], 0))
    period = int(np.diff(anchors).min())
    gaps_before = np.median(gaps[anchors[1:, None] - np.arange(period)], axis=0)
    has_pause = gaps_before.max() > _PAUSE_FACTOR * gaps_before.mean() * min(1, period / (2 * _PAUSE_FACTOR))
    # A layer has one of each of these kernels, so a pass has several.
    of_layers = sequence.has("attention", "routing", "exchange")[computing]
    _, calls = np.unique(types[anchors[0] : anchors[1]][of_layers[anchors[0] : anchors[1]]], return_counts=True)
    if len(calls) and not sequence.is_training and not (has_pause and calls.min() > 1):
        return None
    is_whole = abs(anchors[0] + len(types) - anchors[-1] - period) <= _UNEVEN_SHARE * period
    cuts = anchors - (anchors[0] if is_whole or not has_pause else gaps_before.argmax())
    cuts = cuts if is_whole else np.append(cuts, cuts[-1] + period)
    return np.asarray(computing[cuts[(cuts > 0) & (cuts < len(types))]])


def _anchors(types: np.ndarray) -> Places | None:
    """The places of one kernel in each step."""
    kinds, codes, counts = np.unique(types, return_inverse=True, return_counts=True)
    if (counts > 1).sum() < _LEAST_TYPES:
        return None
    is_lone, found = counts[codes] == 1, list[Places]()
    for code in [code for code in counts.argsort(kind="stable") if counts[code] > 1][:_ANCHORS]:
        places = np.flatnonzero(codes == code)
        tried = (places[::calls] for calls in range(1, _MOST_CALLS + 1))
        anchors = next((anchors for anchors in tried if _repeats(codes, anchors)), None)
        if anchors is None or len(np.unique(codes[anchors[0] : anchors[1]])) < min(_LEAST_TYPES, len(kinds)):
            continue
        # What has a beginning and an end of its own is one pass through layers.
        if count_between(is_lone, np.array([0, anchors[0], anchors[-1], len(types)]))[[0, 2]].all():
            continue
        found.append(anchors)
    longest = max((anchors[1] - anchors[0] for anchors in found), default=0)
    # Of anchors of one period, the one nearest to the step's beginning places it best.
    alike = (anchors for anchors in found if anchors[1] - anchors[0] >= (1 - _UNEVEN_SHARE) * longest)
    return min(alike, key=lambda anchors: anchors[0], default=None)


def _repeats(codes: Places, anchors: Places) -> bool:
    if len(anchors) < 2:
        return False
    periods = np.diff(anchors)
    slack = _UNEVEN_SHARE * periods.min()
    if max(periods.max(), anchors[0], len(codes) - anchors[-1]) > periods.min() + slack:
        return False
    # Two of anything are evenly spaced, so they must be the two halves of the capture.
    if len(periods) == 1 and abs(len(codes) - 2 * periods[0]) > slack:
        return False
    ends = [0, periods[0], len(codes)] if len(periods) == 1 else anchors
    first, last = (np.bincount(codes[ends[i] : ends[i + 1]], minlength=codes.max() + 1) for i in (0, -2))
    return bool(np.abs(first - last).sum() <= 2 * slack)
