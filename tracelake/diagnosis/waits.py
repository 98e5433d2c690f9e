"""Following each wait back to the rank that was late without having waited."""

import duckdb
import numpy as np
import pyarrow as pa

from tracelake.diagnosis.columns import fetch

_MEMBERS = """
WITH members AS (
  SELECT
    rank, step, op_id, collective_id, group_id, is_complete, duration_ns, coalesce(wait_ns, 0) AS wait_ns,
    -- Waits that run side by side count once.
    greatest(0, start_ns + wait_ns - greatest(start_ns, max(start_ns + wait_ns) OVER earlier)) AS counted_ns,
    row_number() OVER (ORDER BY rank, op_id) - 1 AS row,
    min(rank) OVER call AS low, max(rank) OVER call AS high
  FROM collective_members
  WINDOW
    call AS (PARTITION BY collective_id),
    earlier AS (PARTITION BY rank ORDER BY op_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
)
SELECT
  rank, coalesce(step, -1) AS step, wait_ns, counted_ns, is_complete,
  -- The rank's first call since these ranks last met.
  coalesce(lag(row) OVER (PARTITION BY rank, group_id, low, high ORDER BY row) + 1, min(row) OVER (PARTITION BY rank))
    AS since,
  arg_min(row, (duration_ns, rank)) OVER call AS last_row,
  arg_max(row, (duration_ns, rank)) OVER call AS first_row
FROM members
WINDOW call AS (PARTITION BY collective_id)
ORDER BY row"""
_SUMMED = """
SELECT
  rank, nullif(step, -1) AS step, nullif(waited_for, -1) AS waited_for, nullif(root_rank, -1) AS root_rank,
  arg_max(hops, counted_ns) AS hops, count(*) AS calls, sum(counted_ns)::BIGINT AS wait_ns
FROM _waits WHERE counted_ns > 0 GROUP BY ALL ORDER BY rank, step, wait_ns DESC, waited_for, root_rank"""


def follow_waits(connection: duckdb.DuckDBPyConnection) -> pa.Table:
    members = fetch(connection, _MEMBERS)
    wait, since, last, first = (members[name] for name in ("wait_ns", "since", "last_row", "first_row"))
    rows = np.arange(len(wait))
    before = np.cumsum(wait) - wait
    waited = before - before[since]

    # The longest wait of each member since the last meeting. In order of `since`, no stretch is read needlessly.
    by_length = np.argsort(wait, kind="stable")
    order = np.argsort(since, kind="stable")
    longest = np.empty_like(rows)
    bounds = np.column_stack([since[order], order]).ravel()
    longest[order] = by_length[np.maximum.reduceat(np.argsort(by_length), bounds)[::2]]

    is_second_hand = members["is_complete"] & (2 * (waited[last] - waited[first]) > wait[first]) & (waited[last] > 0)
    origin, hops = np.where(is_second_hand, longest[last], rows), is_second_hand.astype(np.int64)
    # Each round doubles how far back the pointers reach.
    for _ in range(len(rows).bit_length()):
        origin, hops = origin[origin], hops + hops[origin]
    late = np.where(members["is_complete"], members["rank"][last], -1)
    waits = {"waited_for": late, "root_rank": late[origin], "hops": hops + 1}
    connection.register("_waits", pa.table(waits | {name: members[name] for name in ("rank", "step", "counted_ns")}))
    return connection.sql(_SUMMED).to_arrow_table()
