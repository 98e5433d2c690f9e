"""What each piece of advice wins: the graph's length against its length with that change."""

from dataclasses import replace

import duckdb
import numpy as np
import pyarrow as pa

from tracelake.diagnosis.changes import changed, on_nodes, read_changes, scaled
from tracelake.diagnosis.columns import Array, Columns, read
from tracelake.diagnosis.graph import NUMBERED, POSSIBLE, Graph, Times
from tracelake.diagnosis.scenarios import read_even_items

# Of the host work before a kernel, no more than this many usual launches is that kernel's own.
_LONGEST_LAUNCH = 2


def replay_advice(connection: duckdb.DuckDBPyConnection, graph: Graph) -> pa.Table:
    even = read_even_items(connection)
    work, gap, absent = graph.unchanged
    mended = Times(scaled(work, even["cured_work"][graph.item]), gap * even["cured_gap"][graph.item], absent)
    length, launches = graph.length(mended), _launches(connection, graph)
    gains = {}
    for rows in read_changes(connection, "_advised_changes", "advice"):
        times = changed(graph, mended, rows)
        if (rows["launch_factor"] < 1).any():
            times.work[launches["node"]] -= launches["ns"] * (1 - on_nodes(graph, rows, "launch")[launches["task"]])
        replayed = _unblocked(graph, on_nodes(graph, rows, "wait") == 0) if (rows["wait_factor"] == 0).any() else graph
        gains[rows["advice"][0]] = round(max(0, length - replayed.length(times)))
    return pa.table({"advice": list(gains), "gain_ns": list(gains.values())})


def _launches(connection: duckdb.DuckDBPyConnection, graph: Graph) -> Columns:
    """The hosts' ordinary spans, each with the task that it leads up to and the time that is that task's own."""
    spans = f"_nodes {NUMBERED} WHERE activity IN ('other', 'launching')"
    launches = read(connection, spans, "(first + node)::INTEGER AS node, (first + next_task)::INTEGER AS task")
    work = graph.recorded.work[launches["node"]].clip(0)
    return launches | {"ns": work.clip(0, _LONGEST_LAUNCH * np.median(work) if len(work) else 0)}


def _unblocked(graph: Graph, is_free: Array) -> Graph:
    """Those spans no longer wait for a task."""
    edges = graph.edges
    is_wait = is_free[edges.node] & np.isin(edges.source, graph.tasks)
    return replace(graph, edges=edges._replace(doubt=np.where(is_wait, POSSIBLE, edges.doubt)))
