"""Which operators of different ranks are one call.

The numbers in their names may be shifted between ranks, a capture may start anywhere, and clocks differ. But the
members of a call end together, so the right way to line two ranks up is the one that leaves their ends a steady
distance apart. That distance is the offset of their clocks. The steadiest pairs set all clocks; then every lane is
lined up by those clocks.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import pairwise

import duckdb
import numpy as np
import pyarrow as pa
from numpy.lib.stride_tricks import sliding_window_view

from tracelake.diagnosis.columns import Array, Columns, nearest, numbered, read, run_starts
from tracelake.diagnosis.unnamed_peers import distances, pairs

_TOGETHER_NS = 50_000  # Ends this close are simultaneous.
_DRIFT_NS = 2_000_000  # Clocks may wander this far within a capture.
_GUESSED = 1e11  # A pipeline's rhythm repeats, so unnamed sends tie clocks less surely than even one collective.
_PATTERN = 12  # Calls whose rhythm is looked for on the other rank.

_OPERATORS = (
    "rank, op_id, is_p2p, direction, lane_number AS lane, group_number, coalesce(step, -1) AS step, "
    "coalesce(sequence, -1) AS sequence, coalesce(end_ns, 0) AS end_ns, coalesce(duration_ns, 0) AS duration_ns"
)
_HOST_MATES = "SELECT rank, min(rank) OVER (PARTITION BY host, host_id) FROM ranks WHERE host IS NOT NULL"
# One call is always steady, and two or three can be by chance.
_DOUBT_OF_FEW = {1: 1e6, 2: 1e3, 3: 2}

# Two ranks, how doubtful the tie is, and the second's clock minus the first's.
_Tie = tuple[int, int, float, int]


@dataclass(frozen=True)
class _Track:
    """One rank's calls in one lane."""

    rank: int
    rows: slice
    ends: Array
    durations: Array
    steps: Array
    numbers: Array
    is_p2p: bool


def match_operators(connection: duckdb.DuckDBPyConnection) -> pa.Table:
    ops = read(connection, "_op_lanes", _OPERATORS, order="lane_number, rank, op_id")
    lanes = _lanes(ops)
    ties = [(lead.rank, track.rank, *_distance(lead, track)) for lead, *others in lanes for track in others]
    ties += _host_ties(dict(connection.execute(_HOST_MATES).fetchall()), ties)
    ties += [(one, other, _GUESSED, apart) for one, other, apart in distances(ops, ops["lane"] < 0)]
    ranks, of_row = np.unique(ops["rank"], return_inverse=True)
    offsets, roots = _clocks(ties, ranks.tolist())
    offset, root = (np.array([known[rank] for rank in ranks.tolist()])[of_row] for known in (offsets, roots))

    # Until it is matched, each operator is a call of its own.
    lane, place = np.full(len(of_row), -1), np.arange(len(of_row))
    is_refused = np.zeros(len(of_row), bool)
    for tracks in lanes:
        for track, places in zip(tracks, _line_up(tracks, offsets), strict=True):
            if places is None:
                is_refused[track.rows] = True
            else:
                lane[track.rows], place[track.rows] = ops["lane"][track.rows], places
    for ours, theirs in pairs(ops, ops["is_p2p"] & (lane < 0), ops["end_ns"] - offset, root):
        place[theirs] = place[ours]

    found = {"collective_id": numbered(ops["group_number"], lane, place), "is_refused": is_refused}
    keys = {"rank": ops["rank"], "op_id": ops["op_id"], "clock_rank": root, "offset_ns": offset}
    connection.register("_found", pa.table(keys | found))
    return connection.sql("FROM _found JOIN _op_lanes USING (rank, op_id)").to_arrow_table()


def _lanes(ops: Columns) -> list[list[_Track]]:
    """The lanes that several ranks have, each with its longest track first."""
    lanes = defaultdict(list)
    for first, after in pairwise([*np.flatnonzero(run_starts(ops["lane"], ops["rank"])).tolist(), len(ops["lane"])]):
        rows = slice(first, after)
        columns = (ops[name][rows] for name in ("end_ns", "duration_ns", "step", "sequence"))
        ends, durations, steps, numbers = columns
        track = _Track(int(ops["rank"][first]), rows, ends, durations, steps, numbers, bool(ops["is_p2p"][first]))
        lanes[int(ops["lane"][first])].append(track)
    shared = (tracks for lane, tracks in lanes.items() if lane >= 0 and len(tracks) > 1)
    return [sorted(tracks, key=lambda track: -len(track.ends)) for tracks in shared]


def _host_ties(first_mates: dict[int, int], measured: list[_Tie]) -> list[_Tie]:
    """Ranks of one host share a clock, unless their calls show that two machines go by one name."""
    doubles = {
        first_mates.get(one)
        for one, other, doubt, distance in measured
        if first_mates.get(one) == first_mates.get(other) and doubt < _DRIFT_NS < abs(distance)
    }
    return [(first, rank, _TOGETHER_NS, 0) for rank, first in first_mates.items() if first not in doubles]


def _clocks(measured: list[_Tie], ranks: list[int]) -> tuple[dict[int, int], dict[int, int]]:
    """Each rank's offset, and the rank that it is measured from, along the tree of the least doubtful ties."""
    ties = defaultdict(list)
    for one, other, doubt, distance in measured:
        ties[one].append((doubt, other, distance))
        ties[other].append((doubt, one, -distance))
    offsets: dict[int, int] = {}
    roots: dict[int, int] = {}
    for root in ranks:
        frontier: list[tuple[float, int, int]] = [(0, root, 0)]
        while frontier:
            _, rank, offset = heappop(frontier)
            if rank not in offsets:
                offsets[rank], roots[rank] = offset, root
                for doubt, other, distance in ties[rank]:
                    heappush(frontier, (doubt, other, offset + distance))
    return offsets, roots


def _distance(lead: _Track, track: _Track) -> tuple[float, int]:
    """How doubtful the distance between two ranks' ends is, and the distance."""
    best: tuple[float, int] | None = None
    for shift in _shifts(lead, track):
        first, after = max(0, -shift), min(len(track.ends), len(lead.ends) - shift)
        apart = track.ends[first:after] - lead.ends[first + shift : after + shift]
        middle = int(_quantile(apart, 0.5))
        spread = _quantile(np.abs(apart - middle), 0.8)
        doubt = (spread + 10_000) * (1e6 if spread > _DRIFT_NS else _DOUBT_OF_FEW.get(len(apart), 1))
        if best is None or doubt < best[0] / 2:
            best = doubt, middle
        if best[0] < 20_000:
            break
    doubt, middle = best or (np.inf, 0)
    # A send may be buffered, and end before its receive.
    return doubt * (2 if track.is_p2p else 1), middle


def _shifts(lead: _Track, track: _Track) -> Iterator[int]:
    """What might be added to a place in `track` to get that in `lead`, the likeliest first."""
    yield _shift_by_step(lead, track)
    if track.numbers[0] >= 0 and len(same := np.flatnonzero(lead.numbers == track.numbers[len(track.ends) // 2])) == 1:
        yield int(same[0]) - len(track.ends) // 2
    if (length := min(_PATTERN, max(3, len(track.ends) // 3))) <= len(track.ends):
        spare = len(track.ends) - length
        for first in (spare // 2, 0, spare):
            apart = sliding_window_view(lead.ends, length) - track.ends[first : first + length]
            yield int(np.ptp(apart, axis=1).argmin()) - first


def _shift_by_step(lead: _Track, track: _Track) -> int:
    """The first calls of the last step that both have are one call."""
    step = min(lead.steps.max(), track.steps.max())
    return int((lead.steps == step).argmax() - (track.steps == step).argmax())


def _line_up(tracks: list[_Track], offsets: dict[int, int]) -> list[Array | None]:
    """The place of each call of each track; None for a track that fits nowhere.

    Numbers survive a lost record, and order survives odd numbering, so both are tried.
    """
    lead = tracks[0]
    schemes = [[np.arange(len(track.ends)) for track in tracks]]
    if all(track.numbers[0] >= 0 and (np.diff(track.numbers) > 0).all() for track in tracks):
        schemes.insert(0, [track.numbers for track in tracks])
    best: list[tuple[float, Array]] = []
    for places in schemes:
        fits = [
            _fit(lead, places[0], track, own, offsets[track.rank] - offsets[lead.rank])
            for track, own in zip(tracks[1:], places[1:], strict=True)
        ]
        if not best or sum(miss for miss, _ in fits) < sum(miss for miss, _ in best) / 2:
            best = [(0, places[0]), *fits]
        if max(miss for miss, _ in best) <= _TOGETHER_NS:
            break
    return [
        places if track.is_p2p or miss <= _DRIFT_NS + _quantile(track.durations, 0.8) else None
        for track, (miss, places) in zip(tracks, best, strict=True)
    ]


def _fit(lead: _Track, lead_places: Array, track: _Track, places: Array, offset: int) -> tuple[float, Array]:
    """How far apart the ends remain, and the track's places in the lead's terms."""
    ends = track.ends - offset

    def miss(shift: int) -> float:
        found = np.searchsorted(lead_places, places + shift).clip(max=len(lead_places) - 1)
        is_shared = lead_places[found] == places + shift
        return _quantile(np.abs(ends - lead.ends[found])[is_shared], 0.9) if is_shared.any() else np.inf

    by_step = _shift_by_step(lead, track)
    expected = 0 if places is track.numbers else by_step
    if (expected_miss := miss(expected)) <= 2_000:
        return expected_miss, places + expected
    near = nearest(lead.ends, ends)
    closest = np.abs(ends - lead.ends[near]).argsort()[: (len(ends) + 1) // 2]
    timed = int(_quantile((lead_places[near] - places)[closest], 0.5))
    # A buffered send ends long before its receive, so only a near-exact fit overrules the order of sends.
    if (timed_miss := miss(timed)) < expected_miss / 2 and (not track.is_p2p or timed_miss <= 4 * _TOGETHER_NS):
        return timed_miss, places + timed
    return expected_miss, places + expected


def _quantile(values: Array, share: float) -> int:
    """A member of `values`, so that nanoseconds since 1970 stay exact."""
    return int(np.sort(values)[int(share * len(values))])
