"""Sends and receives whose other end is not recorded: neighbours in a group, at the instants when both end."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from tracelake.diagnosis.columns import Array, Columns, nearest, run_starts

_TOGETHER_NS = 200_000
_SAMPLES = 48


def distances(ops: Columns, is_loose: Array) -> Iterator[tuple[int, int, int]]:
    """Two neighbours, and the second's clock minus the first's: the commonest distance between their ends."""
    for ours, theirs in _neighbours(ops, is_loose, wrap=False):
        sample = ours[:: -(-len(ours) // _SAMPLES)]
        can_pair = ops["direction"][theirs] * ops["direction"][sample, None] <= 0
        apart = np.sort((ops["end_ns"][theirs] - ops["end_ns"][sample, None])[can_pair])
        support = np.searchsorted(apart, apart + _TOGETHER_NS // 4) - np.arange(len(apart))
        if len(apart) and support.max() >= max(3, len(sample) // 5):
            best = support.argmax()
            yield int(ops["rank"][ours[0]]), int(ops["rank"][theirs[0]]), int(apart[best + support[best] // 2])


def pairs(ops: Columns, is_loose: Array, ends: Array, clock: Array) -> Iterator[tuple[Array, Array]]:
    """Rows that belong together: they end together on aligned clocks, and neither has a nearer match."""
    is_free, direction = is_loose.copy(), ops["direction"]
    for one, other in _neighbours(ops, is_loose, wrap=True):
        for way in (1, -1):
            ours = one[is_free[one] & (direction[one] != -way)]
            theirs = other[is_free[other] & (direction[other] != way)]
            if len(ours) and len(theirs) and clock[ours[0]] == clock[theirs[0]]:
                found = theirs[nearest(ends[theirs], ends[ours])]
                is_mutual = ours[nearest(ends[ours], ends[found])] == ours
                is_pair = is_mutual & (np.abs(ends[found] - ends[ours]) <= _TOGETHER_NS)
                is_free[ours[is_pair]] = is_free[found[is_pair]] = False
                yield ours[is_pair], found[is_pair]


def _neighbours(ops: Columns, is_loose: Array, *, wrap: bool) -> Iterator[tuple[Array, Array]]:
    """The rows, by end, of each two ranks that follow each other in a group. Interleaved pipelines wrap round."""
    rows = np.flatnonzero(is_loose)
    rows = rows[np.lexsort((ops["end_ns"][rows], ops["rank"][rows], ops["group_number"][rows]))]
    for group in np.split(rows, np.flatnonzero(run_starts(ops["group_number"][rows]))[1:]):
        members = np.split(group, np.flatnonzero(run_starts(ops["rank"][group]))[1:])
        yield from pairwise(members + members[:1] * (wrap and len(members) > 2))
