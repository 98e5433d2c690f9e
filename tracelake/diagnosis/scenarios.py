"""What each suspect costs: the graph's length against its length with that suspect made normal."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import duckdb
import numpy as np
import pyarrow as pa

from tracelake.diagnosis.changes import Change, changed, of_members, read_changes, scaled
from tracelake.diagnosis.columns import Array, Columns, read
from tracelake.diagnosis.graph import Graph, Replay, Times

_TWICE_AS_FAST = 0.5


class Scenario(NamedTuple):
    suspect: str
    subject: str | None
    times: Times


def replay_scenarios(connection: duckdb.DuckDBPyConnection, graph: Graph) -> pa.Table:
    even = read_even_items(connection)
    replay = graph.replay(graph.unchanged)
    length, captured = replay.ends[graph.tasks].max(), captured_ns(graph, replay)
    seen = length if graph.members["is_whole"].all() else graph.length(among_captured(graph, graph.unchanged))
    fidelity = {
        "captured_ns": captured,
        "replayed_ns": round(length),
        "error": _error(graph, replay) / max(captured, 1),
    }
    del replay

    def row(scenario: Scenario, *, is_cure: bool) -> dict[str, object]:
        suspect, subject, times = scenario
        is_credited = is_cure and seen < length and suspect != "not_captured"
        return fidelity | {
            "suspect": suspect,
            "subject": subject,
            "lost_ns": round(length - graph.length(times)),
            "seen_lost_ns": round(seen - graph.length(among_captured(graph, times))) if is_credited else None,
            "absent_ns": round(length - seen) if is_credited else None,
            "excess_ns": _excess(graph, times),
        }

    # With `map`, no scenario's times outlive its row.
    limits = map(partial(row, is_cure=False), _limits(graph, even))
    cures = map(partial(row, is_cure=True), _cures(graph, even, connection))
    return pa.Table.from_pylist([*limits, *cures])


def among_captured(graph: Graph, times: Times) -> Times:
    """With no waits for members that were not captured."""
    is_known = graph.members["is_whole"] | ~graph.members["is_guessed"]
    return Times(times.work * of_members(graph, is_known), times.gap, times.absent * 0)


def captured_ns(graph: Graph, replay: Replay) -> int:
    """Ranks with only the summaries of their steps have no clock, so there the replay gives the length."""
    has_clock = graph.ranks["has_clock"]
    ends = graph.ranks["last_ns"][has_clock] if has_clock.any() else replay.ends[graph.tasks].round()
    return int(ends.max())


def read_even_items(connection: duckdb.DuckDBPyConnection) -> Columns:
    return read(connection, "_even_items", "* REPLACE (coalesce(first_slot, -1) AS first_slot)", order="item")


def ideal_times(graph: Graph, even: Columns) -> Times:
    """Compute at its mean over all ranks, transfers at their median, and no stalled host."""
    times = graph.unchanged
    factors = even["ideal_factor"][graph.item] * of_members(graph, graph.members["usual_factor"])
    return times._replace(
        work=scaled(_shared(graph, even, times.work), factors), gap=times.gap * even["cured_gap"][graph.item]
    )


def _even_times(graph: Graph, even: Columns) -> Times:
    """Peers get equal work. A slow device stays as slow over it, so that its fault is not charged to the data."""
    cure = even["cured_work"][graph.item].clip(np.finfo(float).eps)
    work = _shared(graph, even, graph.unchanged.work * cure) * even["even_factor"][graph.item] / cure
    return graph.unchanged._replace(work=work)


def _shared(graph: Graph, even: Columns, work: Array) -> Array:
    """Each call at the mean of its slot."""
    nodes = np.flatnonzero(even["first_slot"][graph.item] >= 0)
    nodes = nodes[np.argsort(graph.item[nodes], kind="stable")]
    items = graph.item[nodes]
    slots = even["first_slot"][items] + np.arange(len(nodes)) - np.searchsorted(items, items)
    shared = work.copy()
    shared[nodes] = np.bincount(slots, work[nodes])[slots] / np.bincount(slots)[slots]
    return shared


def _limits(graph: Graph, even: Columns) -> Iterator[Scenario]:
    """The ideal job, and the contenders for the bottleneck."""
    yield Scenario("ideal", None, ideal_times(graph, even))
    times, has_host, members = graph.unchanged, graph.ranks["has_host"], graph.members
    yield Scenario("faster_compute", None, Change(kernels=_TWICE_AS_FAST).applied(graph, times))
    with_host = Change(host=_TWICE_AS_FAST).applied(graph, times)
    if has_host.any():
        yield Scenario("faster_host", None, with_host)
    # A host that was not recorded may be behind all of its gaps.
    gap = np.where(graph.is_start, times.gap, times.gap * has_host[graph.rank] * _TWICE_AS_FAST)
    yield Scenario("faster_gaps", None, (times if has_host.all() else with_host)._replace(gap=gap))
    del with_host, gap
    for suspect, is_faster in (
        ("faster_communication", ~members["is_guessed"]),
        ("faster_guesses", members["is_guessed"]),
    ):
        if is_faster.any():
            factors = of_members(graph, np.where(is_faster | ~members["is_guessed"], _TWICE_AS_FAST, 1))
            yield Scenario(suspect, None, times._replace(work=scaled(times.work, factors)))


def _cures(graph: Graph, even: Columns, connection: duckdb.DuckDBPyConnection) -> Iterator[Scenario]:
    yield Scenario("data", None, _even_times(graph, even))
    for rows in read_changes(connection, "_changes", "scenario", "coalesce(subject, '') AS subject"):
        yield Scenario(rows["suspect"][0], rows["subject"][0] or None, changed(graph, graph.unchanged, rows))


def _excess(graph: Graph, times: Times) -> int:
    firsts = np.flatnonzero(graph.is_start)
    parts = zip(graph.unchanged, times, strict=True)
    taken = np.sum([np.add.reduceat(old - new, firsts) for old, new in parts], axis=0)
    return round(max(0, taken.max()))


def _error(graph: Graph, replay: Replay) -> float:
    ends = np.full(len(graph.ranks["rank"]), -np.inf)
    np.maximum.at(ends, graph.rank[graph.tasks], replay.ends[graph.tasks])
    return float(np.abs(ends - graph.ranks["last_ns"])[graph.ranks["has_clock"]].max(initial=0))
