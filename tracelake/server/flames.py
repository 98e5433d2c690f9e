"""The calls of a rank's host in a stretch of time, summed by their stacks."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tracelake.server.spans import TRACK_KINDS, RankSpans, Track

# A stack with less of its track's time is left out. No click could make it wide enough to read.
_LEAST_SHARE = 1e-4


def flames(spans: RankSpans, from_ns: int, until_ns: int) -> list[dict[str, Any]]:
    """One for each track, since Python's frames begin and end within operators and so do not nest with them."""
    tracks = (track for track in spans.tracks if TRACK_KINDS[track.kind] == "call")
    found = [(track, list(_stacks(spans, track, from_ns, until_ns))) for track in tracks]
    return [{"kind": track.kind, "which": track.which, "levels": levels} for track, levels in found if levels]


def _stacks(spans: RankSpans, track: Track, from_ns: int, until_ns: int) -> Iterator[dict[str, list[Any]]]:
    """At each depth, the stacks that end there. `caller` is a stack's `id` in the level before."""
    # The outermost calls are all called by one root, which lasts for ever.
    caller_starts, caller_stacks, least_ns = np.array([np.iinfo(np.int64).min]), np.zeros(1, np.int64), None
    for row in track.rows:
        row = row.between(from_ns, until_ns)
        if not len(row.start):
            return
        callers = caller_stacks[(np.searchsorted(caller_starts, row.start, "right") - 1).clip(0)]
        keys, stacks = np.unique(callers * len(spans.names) + row.name, return_inverse=True)
        total_ns = np.bincount(stacks, (row.end.clip(max=until_ns) - row.start.clip(from_ns)).clip(0))
        least_ns = least_ns or _LEAST_SHARE * total_ns.sum()
        kept = np.flatnonzero(total_ns >= least_ns)
        caller, name = np.divmod(keys[kept], len(spans.names))
        columns = {"id": kept, "caller": caller, "total_ns": total_ns[kept], "calls": np.bincount(stacks)[kept]}
        yield {key: column.tolist() for key, column in columns.items()} | {"name": spans.names.take(name).to_pylist()}
        caller_starts, caller_stacks = row.start, stacks
