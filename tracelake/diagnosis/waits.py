"""Following each wait back to the rank that was late without having waited."""

import duckdb
import numpy as np
import pyarrow as pa

from tracelake.diagnosis.columns import read
from tracelake.diagnosis.graph import LIKELY, Graph
from tracelake.diagnosis.scenarios import ideal_times, read_even_items


def ideal_waits(connection: duckdb.DuckDBPyConnection, graph: Graph) -> pa.Table:
    edges, members, nodes = graph.edges, graph.members, len(graph.item)
    replay = graph.replay(times := ideal_times(graph, read_even_items(connection)))
    arriving = np.flatnonzero((edges.target >= nodes) & (edges.doubt <= LIKELY))
    arrivals = np.full(nodes, -np.inf)
    np.maximum.at(arrivals, edges.node[arriving], replay.ends[edges.source[arriving]] + edges.lag[arriving])
    waits = replay.ends[nodes + members["meeting"]] - (arrivals + times.gap)[members["node"]]
    return pa.table({"rank": members["rank"], "meeting": members["meeting"], "wait_ns": waits.clip(0)})


def follow_waits(connection: duckdb.DuckDBPyConnection) -> pa.Table:
    members = read(connection, "_member_waits", "* EXCLUDE (step)", order="position")
    wait, since, last, first = (members[name] for name in ("extra_ns", "since", "last_member", "first_member"))
    rows = np.arange(len(wait))
    before = np.cumsum(wait) - wait
    waited = before - before[since]

    # The longest wait of each member since the last meeting. In order of `since`, no stretch is read needlessly.
    by_length = np.argsort(wait, kind="stable")
    order = np.argsort(since, kind="stable")
    longest = np.empty_like(rows)
    bounds = np.column_stack([since[order], order]).ravel()
    longest[order] = by_length[np.maximum.reduceat(np.argsort(by_length), bounds)[::2]]

    is_second_hand = members["is_whole"] & (2 * (waited[last] - waited[first]) > wait[first]) & (waited[last] > 0)
    origin, hops = np.where(is_second_hand, longest[last], rows), is_second_hand.astype(np.int64)
    # Each round doubles how far back the pointers reach.
    for _ in range(len(rows).bit_length()):
        origin, hops = origin[origin], hops + hops[origin]
    late = np.where(members["is_whole"], members["rank"][last], -1)
    return pa.table({"position": rows, "waited_for": late, "root_rank": late[origin], "hops": hops + 1})
