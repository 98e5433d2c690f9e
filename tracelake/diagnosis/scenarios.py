"""What each suspect costs: the capture's replay against its replay with that suspect made normal."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

import duckdb
import numpy as np
import pyarrow as pa

from tracelake.diagnosis.capture import Capture, read_capture
from tracelake.diagnosis.columns import Array
from tracelake.diagnosis.replay import replay

# Past this many ranks or hosts at fault, the milder ones get no estimate of their own.
MOST_REPLAYED = 256
_CELLS_AT_ONCE = 20_000_000

_CULPRITS = """
SELECT rank, host FROM ranks JOIN (
  SELECT rank, slow_kernels_ns + stalled_ns AS excess_ns FROM rank_steps
  UNION ALL SELECT suspect, transit_ns - normal_ns FROM _link_steps
) USING (rank) GROUP BY ALL HAVING sum(excess_ns) > 0 ORDER BY sum(excess_ns) DESC, rank"""


class Times(NamedTuple):
    """Factors on each stretch's computing and idle time, and each call's transfer."""

    computing: Array
    idle: Array
    transfers: Array


@dataclass(frozen=True)
class Scenario:
    suspect: str
    subject: str | None
    times: Callable[[], Times]


def replay_suspects(connection: duckdb.DuckDBPyConnection) -> pa.Table:
    capture = read_capture(connection)
    graph, calls = capture.graph, capture.calls
    heavy = [stage for (stage,) in connection.execute("SELECT stage FROM stage_loads WHERE is_heavy").fetchall()]
    scenarios = list(_scenarios(capture, connection.execute(_CULPRITS).fetchall(), heavy))
    ends, excess = _play(capture, scenarios)
    recorded = graph.time[graph.lasts]
    error = np.abs(ends[:, 0] - recorded).max() / max(recorded.max(), 1)
    lengths = ends.max(axis=0)
    lost = lengths[0] - lengths

    if (calls["unwaited"] < calls["transfer"]).any():
        # A call with a member out of sight keeps its recorded wait, though that member may only have been held up by
        # the suspect. So a suspect is credited with those waits, up to its own excess, if it matters without them or
        # its excess is enough to explain them.
        unwaited = _play(capture, scenarios, calls["unwaited"])[0].max(axis=0)
        credit = np.minimum(excess, lengths[0] - unwaited)
        is_credited = (unwaited[0] - unwaited > 0.25 * credit) | (lengths[0] - unwaited[0] < 1.1 * excess)
        lost = np.where(is_credited, np.maximum(lost, credit), lost)

    among_captured = calls["total"][~calls["lacks_members"]].sum()
    matched = calls["total"][~calls["lacks_members"] & calls["is_complete"]].sum()
    fidelity = {
        "captured_ns": round(recorded.max()),
        "replayed_ns": round(lengths[0]),
        "error": error,
        "matched_share": matched / among_captured if among_captured else None,
    }
    rows = [
        {
            "suspect": scenario.suspect,
            "subject": scenario.subject,
            # Only the ideal job can be slower than the real one: a mean may exceed the time on the critical path.
            "lost_ns": round(gain if scenario.suspect == "ideal" else max(gain, 0)),
            "excess_ns": round(taken),
            **fidelity,
        }
        for scenario, gain, taken in zip(scenarios[1:], lost[1:], excess[1:], strict=True)
    ]
    return pa.Table.from_pylist(rows)


def _scenarios(capture: Capture, culprits: list[tuple[int, str | None]], heavy: list[int]) -> Iterator[Scenario]:
    """The first changes nothing."""
    work, calls = capture.stretches, capture.calls
    same = Times(np.ones(len(work["rank"])), np.ones(len(work["rank"])), calls["transfer"])

    def changed(suspect: str, subject: str | None = None, **times: Array) -> Scenario:
        return Scenario(suspect, subject, lambda: same._replace(**times))

    def normal(ranks: list[int]) -> Times:
        is_fixed = np.isin(work["rank"], ranks)
        factors = (np.where(is_fixed, work[name], 1) for name in ("healed", "unstalled"))
        return Times(next(factors), next(factors), capture.transfers_without(ranks))

    yield changed("nothing")
    yield changed("ideal", computing=work["ideal"], idle=work["unstalled"], transfers=calls["median"])
    yield changed("data", computing=work["even"])
    hosts: dict[str | None, list[int]] = {}
    for rank, host in culprits:
        hosts.setdefault(host, []).append(rank)
    for rank, _ in culprits[:MOST_REPLAYED]:
        yield Scenario("rank", str(rank), partial(normal, [rank]))
    for host in islice((host for host, ranks in hosts.items() if host and len(ranks) > 1), MOST_REPLAYED):
        yield Scenario("host", host, partial(normal, hosts[host]))
    if culprits:
        yield Scenario("all_ranks", None, partial(normal, [rank for rank, _ in culprits]))
    for stage in heavy:
        yield changed("stage", str(stage), computing=np.where(work["stage"] == stage, work["lightened"], 1))
    if heavy:
        yield changed("heavy_stages", computing=np.where(np.isin(work["stage"], heavy), work["lightened"], 1))
        yield changed("stage_balance", computing=work["balanced"])
    if (capture.links["suspect"] < 0).any():
        yield changed("network", transfers=capture.transfers_without([-1]))
    if calls["lacks_members"].any():
        yield changed("not_captured", transfers=np.where(calls["lacks_members"], calls["unwaited"], calls["transfer"]))


def _play(capture: Capture, scenarios: list[Scenario], longest: Array | None = None) -> tuple[Array, Array]:
    """Each rank's end in each scenario, and the most time that the scenario takes off any rank."""
    graph, work = capture.graph, capture.stretches
    at_once = max(1, _CELLS_AT_ONCE // (graph.calls + len(work["rank"])))
    arrivals = np.flatnonzero(graph.arrives_at >= 0)
    ranks = np.searchsorted(graph.rank[graph.firsts], np.r_[work["rank"], graph.rank[arrivals]])

    def excess(times: Times) -> float:
        own = work["computing"] * (1 - times.computing) + work["idle"] * (1 - times.idle)
        shared = (capture.calls["transfer"] - times.transfers)[graph.arrives_at[arrivals]]
        return float(max(0, np.bincount(ranks, np.r_[own, shared]).max()))

    ends: list[Array] = []
    excesses: list[float] = []
    for first in range(0, len(scenarios), at_once):
        batch = [scenario.times() for scenario in scenarios[first : first + at_once]]
        excesses += map(excess, batch)
        computing, idle, transfers = (np.column_stack(columns) for columns in zip(*batch, strict=True))
        if longest is not None:
            transfers = np.minimum(transfers, longest[:, None])
        ends.append(replay(graph, computing, idle, transfers))
    return np.hstack(ends), np.array(excesses)
