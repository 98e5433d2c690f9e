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
from xxhash import xxh3_128_intdigest

from tracelake.allocators import release_memory
from tracelake.diagnosis.columns import Array, Columns, read, read_blocks, run_starts

TABLES = ("_graph_ranks", "_items", "_nodes", "_edges", "_meetings")
# Gives a table's rows `first`: the number, over all ranks, of their rank's node 0.
NUMBERED = "JOIN (SELECT rank, first_node AS first FROM _graph_ranks) USING (rank)"
# An edge's `doubt`: recorded or inferred with no choice; the best guess; the worst case.
SURE, LIKELY, POSSIBLE = range(3)
# So many are worked on at once. They fit a core's cache, while an array of all may take 100 MB.
_BLOCK_EDGES = 1 << 15
# With more, what was freed since the last replay is worth the time that giving it back takes.
_MANY_VERTICES = 2_000_000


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
        if (key := _key(times, doubt)) not in self._lengths:
            latest, slack = self._schedule(times, doubt)
            latest = latest[self.tasks] - latest[self.start]
            spared = csgraph.dijkstra(self._matrix(slack), indices=self.start)
            self._lengths[key] = float((latest - spared[self.tasks]).max())
        return self._lengths[key]

    def replay(self, times: Times, doubt: int = LIKELY) -> Replay:
        ends, slack = self._schedule(times, doubt)
        spared, causes = csgraph.dijkstra(self._matrix(slack), indices=self.start, return_predecessors=True)
        ends -= ends[self.start]
        ends -= spared
        self._lengths[_key(times, doubt)] = float(ends[self.tasks].max())
        return Replay(ends, causes, slack)

    @cached_property
    def _lengths(self) -> dict[tuple[int, ...], float]:
        """Many scenarios turn out to change nothing, or the same as another."""
        return {}

    def _schedule(self, times: Times, doubt: int) -> tuple[Array, Array]:
        """A time for each vertex that is late enough for all of its edges, and the slack that this leaves each edge."""
        order = self._order
        if self.start > _MANY_VERTICES:
            release_memory()
        slack = np.empty(len(self.edges.lag))
        delays = np.zeros(order.max() + 1)
        for rows, edges in self._blocks():
            weights = times.gap.take(edges.node) * edges.has_gap + edges.lag
            slack[rows] = weights + (times.work.take(edges.node) + times.absent.take(edges.node)) * edges.has_work
            np.add.at(delays, order.take(edges.target), slack[rows].clip(0))
        latest = delays.cumsum(out=delays)[order]
        for rows, edges in self._blocks():
            # Only an edge in a circle can lack slack. Circles are a few tasks long, where clocks disagree.
            left = (latest.take(edges.target) - slack[rows] - latest.take(edges.source)).clip(0)
            slack[rows] = np.where(edges.doubt > doubt, np.inf, left)
        return latest, slack

    def _blocks(self) -> Iterator[tuple[slice, Edges]]:
        for first in range(0, len(self.edges.lag), _BLOCK_EDGES):
            rows = slice(first, first + _BLOCK_EDGES)
            yield rows, Edges(*(column[rows] for column in self.edges))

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
        return np.append(np.int32(0), np.bincount(self.edges.source, minlength=self.start + 1).cumsum(dtype=np.int32))

    def _matrix(self, values: Array) -> csr_array:
        return csr_array((values, self.edges.target, self._first_edges), shape=(self.start + 1,) * 2)


def _key(times: Times, doubt: int) -> tuple[int, ...]:
    return doubt, *(xxh3_128_intdigest(part.data) for part in times)


def read_graph(connection: duckdb.DuckDBPyConnection) -> Graph:
    """Rows are numbered in SQL and put in place here, since sorting millions of them would take twice the memory."""
    ranks = read(connection, "_graph_ranks", "*", order="rank")
    items = read(connection, "_items", "item, rank, kind, coalesce(name, '') AS name", order="item")
    firsts, count = ranks["first_node"], int(ranks["nodes"].sum())

    item, times = np.empty(count, np.int32), Times(np.empty(count), np.empty(count), np.zeros(count))
    placed = (
        f"_nodes {NUMBERED} JOIN (SELECT item, row_number() OVER (ORDER BY item) AS place FROM _items) USING (item)"
    )
    for nodes in read_blocks(connection, placed, "first + node AS node, place, work_ns, gap_ns"):
        item[nodes["node"]] = nodes["place"] - 1
        times.work[nodes["node"]], times.gap[nodes["node"]] = nodes["work_ns"], nodes["gap_ns"]
    columns = "* EXCLUDE (step, collective_id, first) REPLACE (first + node AS node)"
    members = read(connection, f"_meetings {NUMBERED}", columns, order="node")
    times.work[members["node"]], times.absent[members["node"]] = members["transfer_ns"], members["absent_ns"]
    times.gap[firsts] = ranks["late_ns"]

    start = count + int(members["meeting"].max(initial=-1)) + 1
    doubt = f"CASE basis WHEN 'likely' THEN {LIKELY} WHEN 'possible' THEN {POSSIBLE} ELSE {SURE} END"
    blocks = read_blocks(connection, f"_edges {NUMBERED}", f"first + source, first + node, lag_ns, {doubt}")
    own = chain((_edges(*block.values()) for block in blocks), [_edges(np.full(len(firsts), start), firsts)])
    return Graph(ranks, items, members, item, times, _by_source(_with_meetings(own, members, count)), start)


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


def _by_source(blocks: Iterable[Edges]) -> Edges:
    """A column at a time, each of which frees its blocks."""
    columns = list(zip(*blocks, strict=True))
    order = np.argsort(np.concatenate(columns[0]), kind="stable")
    return Edges(*(np.concatenate(columns.pop(0))[order] for _ in Edges._fields))
