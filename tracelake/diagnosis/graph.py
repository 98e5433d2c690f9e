"""The execution graph of a job, and when each of its nodes ends if some times change.

A node waits for its edges, idles for its gap, and then works. The members of a meeting share one more vertex, which the
last of them to arrive passes. Every end is a longest path from the start. Measured against a schedule that is late
enough for every edge, that is a shortest path of slack, which Dijkstra's method finds in compiled code.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import duckdb
import numpy as np
from scipy.sparse import csgraph, csr_array

from tracelake.diagnosis.columns import Array, Columns, read, read_blocks, run_starts

TABLES = ("_graph_ranks", "_items", "_nodes", "_edges", "_meetings")
# Gives a table's rows `first`: the number, over all ranks, of their rank's node 0.
NUMBERED = "JOIN (SELECT rank, first_node AS first FROM _graph_ranks) USING (rank)"
# An edge's `doubt`: recorded or inferred with no choice; the best guess; the worst case.
SURE, LIKELY, POSSIBLE = range(3)


class Times(NamedTuple):
    """Each node's own times. `absent` is the part of a meeting that is a wait for a rank not captured."""

    work: Array
    gap: Array
    absent: Array


class Edges(NamedTuple):
    """In order of source. An edge lasts for its lag, then for some of the times of `node`."""

    source: Array
    target: Array
    lag: Array
    doubt: Array
    node: Array
    has_gap: Array
    has_work: Array


class Replay(NamedTuple):
    # Of each vertex: when it is passed, and the vertex that it waited for last.
    ends: Array
    causes: Array
    # Of each edge: less for one that was met later.
    slack: Array


@dataclass(frozen=True)
class Graph:
    """Vertices are the nodes of all ranks in turn, then the meetings, then the start."""

    ranks: Columns
    items: Columns
    # Each has `node`, its number here.
    members: Columns
    # Each node's row in `items`.
    item: Array
    recorded: Times
    edges: Edges
    start: int

    @cached_property
    def rank(self) -> Array:
        """Each node's row in `ranks`."""
        return np.repeat(np.arange(len(self.ranks["rank"]), dtype=np.int32), self.ranks["nodes"])

    @cached_property
    def unchanged(self) -> Times:
        """What changes are measured against. Gaps that may hide waits are left out, or those could never shrink."""
        if self.ranks["records_all_waits"].all():
            return self.recorded
        return self.recorded._replace(gap=self.recorded.gap * self.ranks["records_all_waits"][self.rank])

    @cached_property
    def is_start(self) -> Array:
        """Whether a node is its rank's first, whose gap is how late that rank began."""
        return run_starts(self.rank)

    @cached_property
    def tasks(self) -> Array:
        """The nodes on devices. A capture ends with the last of them."""
        return np.flatnonzero(np.isin(self.items["kind"], ("kernel", "copy", "meeting"))[self.item])

    def length(self, times: Times, doubt: int = LIKELY) -> float:
        return float(self.replay(times, doubt).ends[self.tasks].max())

    def replay(self, times: Times, doubt: int = LIKELY) -> Replay:
        edges, order = self.edges, self._order
        # In place, as each array of a large graph takes 100 MB.
        weights = times.gap[edges.node]
        weights *= edges.has_gap
        weights += edges.lag
        np.add(weights, (times.work + times.absent)[edges.node], out=weights, where=edges.has_work)
        latest = np.bincount(order[edges.target], weights.clip(0), order.max() + 1).cumsum()[order]
        slack = np.subtract(latest[edges.target], weights, out=weights)
        slack -= latest[edges.source]
        # Only an edge in a circle can lack slack. Circles are a few tasks long, where clocks disagree.
        slack.clip(0, out=slack)
        slack[edges.doubt > doubt] = np.inf
        spared, causes = csgraph.dijkstra(self._matrix(slack), indices=self.start, return_predecessors=True)
        return Replay(latest - latest[self.start] - spared, causes, slack)

    @cached_property
    def _order(self) -> Array:
        """A number for each vertex that no edge lowers. scipy finishes, and so numbers, the last components first."""
        # Its search never ends on a matrix that has an edge twice.
        matrix = self._matrix(np.ones(len(self.edges.lag))).copy()
        matrix.sum_duplicates()
        count, labels = csgraph.connected_components(matrix, connection="strong")
        order: Array = count - 1 - labels
        if (order[self.edges.source] > order[self.edges.target]).any():
            raise AssertionError("scipy no longer numbers strong components in topological order")
        return order

    @cached_property
    def _first_edges(self) -> Array:
        return np.searchsorted(self.edges.source, np.arange(self.start + 2)).astype(np.int32)

    def _matrix(self, values: Array) -> csr_array:
        return csr_array((values, self.edges.target, self._first_edges), shape=(self.start + 1,) * 2)


def read_graph(connection: duckdb.DuckDBPyConnection) -> Graph:
    """Rows are numbered in SQL and put in place here, since sorting millions of them would take twice the memory."""
    ranks = read(connection, "_graph_ranks", "*", order="rank")
    items = read(connection, "_items", "item, rank, kind, coalesce(name, '') AS name", order="item")
    firsts, count = ranks["first_node"], int(ranks["nodes"].sum())

    item, times = np.empty(count, np.int32), Times(np.empty(count), np.empty(count), np.zeros(count))
    for nodes in read_blocks(connection, f"_nodes {NUMBERED}", "first + node AS node, item, work_ns, gap_ns"):
        item[nodes["node"]] = np.searchsorted(items["item"], nodes["item"])
        times.work[nodes["node"]], times.gap[nodes["node"]] = nodes["work_ns"], nodes["gap_ns"]
    columns = "* EXCLUDE (step, collective_id, first) REPLACE (first + node AS node)"
    members = read(connection, f"_meetings {NUMBERED}", columns, order="node")
    times.work[members["node"]], times.absent[members["node"]] = members["transfer_ns"], members["absent_ns"]
    times.gap[firsts] = ranks["late_ns"]

    start = count + int(members["meeting"].max(initial=-1)) + 1
    doubt = f"CASE basis WHEN 'likely' THEN {LIKELY} WHEN 'possible' THEN {POSSIBLE} ELSE {SURE} END"
    blocks = read_blocks(connection, f"_edges {NUMBERED}", f"first + source, first + node, lag_ns, {doubt}")
    own = chain((_edges(*block.values()) for block in blocks), [_edges(np.full(len(firsts), start), firsts)])
    return Graph(ranks, items, members, item, times, _by_source(list(_with_meetings(own, members, count))), start)


def _edges(source: Array, node: Array, lag: Array | int = 0, doubt: Array | int = SURE) -> Edges:
    columns = np.broadcast_arrays(source, node, lag, doubt, node, True, True)
    return Edges(*map(np.ndarray.astype, columns, (np.int32, np.int32, float, np.int8, np.int32, bool, bool)))


def _with_meetings(blocks: Iterable[Edges], members: Columns, node_count: int) -> Iterator[Edges]:
    """A member's edges lead to its meeting, and the meeting to its end. One that ends early also keeps its own."""
    meeting = np.full(node_count, -1, np.int32)
    meeting[members["node"]] = node_count + members["meeting"]
    waiting = members["node"][~members["is_early"]]
    is_waiting = np.zeros(node_count, bool)
    is_waiting[waiting] = True

    for own in blocks:
        is_arrival, is_kept = meeting[own.node] >= 0, ~is_waiting[own.node]
        arrivals = Edges(*(column[is_arrival] for column in own))
        yield arrivals._replace(target=meeting[arrivals.node], has_work=~arrivals.has_work)
        yield Edges(*(column[is_kept] for column in own))
    yield _edges(meeting[waiting], waiting)._replace(has_gap=np.zeros(len(waiting), bool))


def _by_source(blocks: list[Edges]) -> Edges:
    order = np.argsort(np.concatenate([block.source for block in blocks]), kind="stable")
    return Edges(*(np.concatenate(columns)[order] for columns in zip(*blocks, strict=True)))
