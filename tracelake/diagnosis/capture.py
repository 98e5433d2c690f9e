"""A run's tables as what the replay needs: its graph, its stretches of work and its calls."""

from dataclasses import dataclass

import duckdb
import numpy as np

from tracelake.diagnosis.columns import Array, Columns, fetch
from tracelake.diagnosis.replay import Graph

# A member that ended before the last one arrived, such as a buffered send, waits for nobody.
_MEMBERS = """
CREATE OR REPLACE TEMP TABLE _members AS
SELECT
  members.*, peer, moved_bytes, link_ns,
  lacks_members OR (members.member_count IS NULL AND EXISTS (FROM missing_ranks)) AS lacks_members,
  members.start_ns + members.duration_ns - offset_ns + 200_000
    < max(members.start_ns - offset_ns) OVER (PARTITION BY collective_id) AS is_early,
  row_number() OVER (PARTITION BY rank, members.group_id, members.step, members.kind ORDER BY op_id) AS ordinal
FROM collective_members AS members
JOIN _matched_ops USING (rank, op_id, collective_id)
JOIN communication_ops USING (rank, op_id)"""

# Calls are alike if they move the same amount or, where that is not recorded, have the same place in a step.
_CALLS = """
WITH calls AS (
  SELECT
    collective_id, bool_and(is_complete) AS is_complete, bool_or(lacks_members) AS lacks_members,
    coalesce(min(duration_ns) FILTER (NOT is_early), 0) AS transfer_ns, sum(duration_ns) AS total_ns,
    nullif(max(link_ns), 0) AS link_ns,
    hash(max(kind), max(member_count), coalesce(max(payload_bytes), nullif(max(moved_bytes), 0), -min(ordinal))) AS sort
  FROM _members GROUP BY collective_id
)
SELECT
  transfer_ns::DOUBLE AS transfer, total_ns::DOUBLE AS total, is_complete, lacks_members,
  coalesce(median(transfer_ns) FILTER (is_complete) OVER alike, transfer_ns)::DOUBLE AS median,
  if(is_complete AND NOT lacks_members, transfer_ns, least(transfer_ns, coalesce(
    link_ns, quantile_disc(transfer_ns, 0.5) FILTER (is_complete AND NOT lacks_members) OVER alike, 0
  )))::DOUBLE AS unwaited
FROM calls WINDOW alike AS (PARTITION BY sort) ORDER BY collective_id"""

# A collective lasts as long as its busiest link; a send or receive, as long as its own.
_LINKS = """
WITH links AS (
  SELECT *, max(transit_ns) OVER shared AS busiest_ns, max(normal_ns) OVER shared AS normal_busiest_ns
  FROM _link_steps WINDOW shared AS (PARTITION BY group_id, step)
)
SELECT
  collective_id AS call, coalesce(suspect, -1) AS suspect,
  max(if(peer IS NULL, transit_ns / busiest_ns, 1)) AS slow,
  max(if(peer IS NULL, normal_busiest_ns / busiest_ns, normal_ns / transit_ns)) AS normal
FROM links JOIN _members AS members
  ON members.rank = src_rank AND members.group_id = links.group_id AND members.step IS NOT DISTINCT FROM links.step
WHERE is_slow AND (peer IS NULL OR (peer = dst_rank AND moved_bytes IS DISTINCT FROM 0))
GROUP BY ALL"""

# A stretch is a pass where all peers have as many passes in the step, and else the whole step.
_POINTS = """
CREATE OR REPLACE TEMP TABLE _points AS
WITH counted AS (
  SELECT
    cells.rank, cells.step, has_hidden_waits,
    NOT is_ragged AND min(max(pass)) OVER peers = max(max(pass)) OVER peers AS is_aligned
  FROM _peer_steps AS cells
  JOIN _timeline AS timeline ON cells.rank = timeline.rank AND cells.step IS NOT DISTINCT FROM timeline.step
  GROUP BY cells.rank, cells.step, has_hidden_waits, is_ragged, peer_group
  WINDOW peers AS (PARTITION BY peer_group, cells.step)
)
SELECT
  timeline.* REPLACE (
    if(has_hidden_waits, 0, idle_ns) + coalesce(late_ns, 0) AS idle_ns, time_ns - coalesce(late_ns, 0) AS time_ns,
    if(is_aligned, pass, 0) AS pass
  ),
  dense_rank() OVER (ORDER BY timeline.rank, timeline.step, if(is_aligned, pass, 0)) - 1 AS stretch
FROM _timeline AS timeline
LEFT JOIN counted ON counted.rank = timeline.rank AND counted.step IS NOT DISTINCT FROM timeline.step
LEFT JOIN (SELECT rank, 1 AS point, max(stalled_at_start_ns) AS late_ns FROM rank_steps GROUP BY rank) AS late
  ON (late.rank, late.point) = (timeline.rank, timeline.point)"""

# What all ranks spent between two captured steps is no part of the capture.
_GRAPH = """
WITH clocks AS (SELECT DISTINCT rank, clock_rank, offset_ns FROM _matched_ops),
unseen AS (
  SELECT step, min(total_ns) AS unseen_ns
  FROM (SELECT step, sum(outside_ns) AS total_ns FROM _points GROUP BY rank, step HAVING total_ns > 0) GROUP BY step
),
points AS (
  SELECT
    *, time_ns - coalesce(offset_ns, 0) AS aligned_ns,
    coalesce(outside_ns * unseen_ns::DOUBLE / nullif(sum(outside_ns) OVER (PARTITION BY rank, step), 0), 0)
      AS skipped_ns
  FROM _points LEFT JOIN clocks USING (rank) LEFT JOIN unseen USING (step)
)
SELECT
  points.rank, stretch, computing_ns::DOUBLE AS computing, idle_ns::DOUBLE AS idle,
  aligned_ns - min(aligned_ns) OVER (PARTITION BY coalesce(clock_rank, points.rank))
    - sum(skipped_ns) OVER (PARTITION BY points.rank ORDER BY point) AS time,
  outside_ns - skipped_ns + if(is_end AND own.is_early, own.duration_ns, 0) AS fixed,
  coalesce(if(is_end, NULL, own.collective_id), -1) AS arrives_at,
  coalesce(if(is_end AND NOT own.is_early, own.collective_id, NULL), -1) AS waits_for,
  coalesce(if(ahead.is_early, NULL, ahead.collective_id), -1) AS queues_behind,
  is_queued AND queues_behind >= 0 AS is_queued
FROM points
LEFT JOIN _members AS own ON own.rank = points.rank AND own.op_id = points.op_id
LEFT JOIN _members AS ahead ON ahead.rank = points.rank AND ahead.op_id = after_op
ORDER BY points.rank, point"""

# Each column from `healed` on is a factor on the stretch's time. A fault's extra time is taken from the stretches
# that are longer than the peers', if those account for it, and else from all alike.
_STRETCHES = """
WITH stretches AS (
  SELECT stretch AS number, rank, step, pass, sum(computing_ns) AS work_ns, sum(idle_ns) AS rest_ns
  FROM _points GROUP BY ALL
),
cells AS (
  SELECT
    cells.*, slow_kernels_ns, stalled_ns,
    avg(cells.computing_ns * stretch) OVER (PARTITION BY cells.step) AS job_ns,
    avg(cells.computing_ns * stretch) OVER (PARTITION BY cells.step, cells.peer_group) AS group_ns
  FROM _peer_steps AS cells
  JOIN rank_steps AS own ON own.rank = cells.rank AND own.step IS NOT DISTINCT FROM cells.step
),
joined AS (
  SELECT
    stretches.*, cells.* EXCLUDE (rank, step),
    greatest(0, work_ns - quantile_disc(work_ns, 0.5) OVER peers) AS more_work_ns,
    greatest(0, rest_ns - quantile_disc(rest_ns, 0.5) OVER peers) AS more_rest_ns
  FROM stretches LEFT JOIN cells ON cells.rank = stretches.rank AND cells.step IS NOT DISTINCT FROM stretches.step
  WINDOW peers AS (PARTITION BY peer_group, stretches.step, pass)
),
weighed AS (
  SELECT
    *,
    if(sum(more_work_ns) OVER own / slow_kernels_ns BETWEEN 0.7 AND 1.4, more_work_ns, work_ns) AS work_weight,
    if(sum(more_rest_ns) OVER own / stalled_ns BETWEEN 0.7 AND 1.4, more_rest_ns, rest_ns) AS rest_weight
  FROM joined WINDOW own AS (PARTITION BY rank, step)
),
mended AS (
  SELECT
    *,
    coalesce(1 - slow_kernels_ns::DOUBLE * work_weight / nullif(sum(work_weight) OVER own * work_ns, 0), 1) AS healed,
    coalesce(1 - stalled_ns::DOUBLE * rest_weight / nullif(sum(rest_weight) OVER own * rest_ns, 0), 1) AS unstalled,
    work_ns * healed * (1 - fused_ns / nullif(computing_ns, 0)) AS own_ns
  FROM weighed WINDOW own AS (PARTITION BY rank, step)
)
SELECT
  rank, coalesce(stage, -1) AS stage, work_ns::DOUBLE AS computing, rest_ns::DOUBLE AS idle,
  greatest(healed, 0) AS healed, greatest(unstalled, 0) AS unstalled,
  coalesce(if(is_judged, avg(own_ns * stretch) OVER peers / nullif(own_ns * stretch, 0), 1), 1) AS even,
  coalesce(
    -- Peers that were cut at different places did different parts of the step, so their mean is nobody's ideal.
    if(is_ragged, greatest(healed, 0) * (SELECT avg(computing_ns) FROM stage_loads) / nullif(loads.computing_ns, 0),
      avg(work_ns * stretch) OVER peers / nullif(work_ns * stretch, 0) * job_ns / nullif(group_ns, 0)),
    greatest(healed, 0)
  ) AS ideal,
  coalesce(normal_ns / nullif(loads.computing_ns, 0), 1) AS lightened,
  coalesce((SELECT avg(computing_ns) FROM stage_loads) / nullif(loads.computing_ns, 0), 1) AS balanced
FROM mended LEFT JOIN stage_loads AS loads USING (stage)
WINDOW peers AS (PARTITION BY peer_group, step, pass, source) ORDER BY number"""


@dataclass(frozen=True)
class Capture:
    graph: Graph
    stretches: Columns
    calls: Columns
    # The calls that slow links hold up: the share of the transfer that the link takes, and that it should.
    links: Columns

    def transfers_without(self, suspects: list[int]) -> Array:
        """Each call's transfer with the links of these ranks made normal. -1 is the network."""
        shares = np.zeros(self.graph.calls)
        needed = np.where(np.isin(self.links["suspect"], suspects), self.links["normal"], self.links["slow"])
        np.maximum.at(shares, self.links["call"], np.maximum(needed, self.links["normal"]))
        transfers: Array = self.calls["transfer"] * np.where(shares > 0, shares, 1)
        return transfers


def read_capture(connection: duckdb.DuckDBPyConnection) -> Capture:
    connection.execute(_MEMBERS)
    connection.execute(_POINTS)
    calls = fetch(connection, _CALLS)
    graph = Graph(**fetch(connection, _GRAPH), calls=len(calls["transfer"]))
    return Capture(graph, fetch(connection, _STRETCHES), calls, fetch(connection, _LINKS))
