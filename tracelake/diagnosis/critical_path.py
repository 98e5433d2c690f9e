"""The chain of edges that sets a capture's length."""

import duckdb
import numpy as np
import pyarrow as pa
from scipy.sparse import csgraph, csr_array

from tracelake.diagnosis.columns import Array, run_starts
from tracelake.diagnosis.graph import Graph, Replay
from tracelake.diagnosis.scenarios import captured_ns

_PARTS = ("lag", "gap", "absent", "work")


def trace_path(_connection: duckdb.DuckDBPyConnection, graph: Graph) -> pa.Table:
    replay, edges, times = graph.replay(graph.recorded), graph.edges, graph.recorded
    path, total = _path(graph, replay), captured_ns(graph, replay)
    del replay
    node, has_gap, has_work = edges.node[path], edges.has_gap[path], edges.has_work[path]
    lengths = np.column_stack(
        [edges.lag[path], times.gap[node] * has_gap, times.absent[node] * has_work, times.work[node] * has_work]
    )

    # Where clocks disagree a lag is negative, and comes off what follows it. What the replay misses is a last gap.
    reached = lengths.ravel()
    np.maximum.accumulate(reached.cumsum(out=reached), out=reached).round(out=reached).clip(0, total, out=reached)
    missed = total - reached[-1]
    reached[1:] = np.diff(reached)
    lengths[-1, _PARTS.index("gap")] += missed

    sums = np.array([np.bincount(graph.item[node], part, len(graph.items["item"])) for part in lengths.T])
    part, item = np.nonzero(sums)
    columns = {"item": graph.items["item"][item], "part": np.array(_PARTS)[part], "path_ns": sums[part, item]}
    return pa.table(columns | {"nodes": _nodes_by_row(graph, node, lengths, part, item)})


def _nodes_by_row(graph: Graph, node: Array, lengths: Array, part: Array, item: Array) -> pa.LargeListArray:
    """For each part and item, which come in that order, the nodes that have time in it."""
    item_count = len(graph.items["item"])
    edge, edge_part = np.nonzero(lengths)
    keys = edge_part * item_count + graph.item[node[edge]]
    order = np.argsort(keys, kind="stable")
    firsts = np.searchsorted(keys[order], part * item_count + item)
    return pa.LargeListArray.from_arrays(np.append(firsts, len(keys)), node[edge][order])


def _path(graph: Graph, replay: Replay) -> Array:
    """Its edges, from the start to the last task."""
    edges, has_cause = graph.edges, replay.causes >= 0
    firsts = np.append(np.int32(0), has_cause.cumsum(dtype=np.int32))
    backwards = csr_array((np.ones(firsts[-1]), replay.causes[has_cause], firsts), shape=(graph.start + 1,) * 2)
    last = graph.tasks[replay.ends[graph.tasks].argmax()]
    visited = csgraph.breadth_first_order(backwards, last, return_predecessors=False)[::-1]
    del backwards, firsts
    place = np.full(graph.start + 1, -1, np.int32)
    place[visited] = np.arange(len(visited))
    # Two vertices may have several edges between them.
    found = np.flatnonzero((place > 0)[edges.target] & (replay.causes[edges.target] == edges.source))
    found = found[np.lexsort((replay.slack[found], place[edges.target[found]]))]
    path: Array = found[run_starts(edges.target[found])]
    return path
