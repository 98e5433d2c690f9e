-- What each node of a rank's graph waits for. Node 0 is the rank's start; then come its tasks, then its host's spans.
-- Scope: rank
-- Needs: _tasks
--
-- A node waits for the one before it in its lane, and for the span that handed its work over: a task's launch, or the
-- enqueue of a span on the queue's thread. A few also wait for a task: of another stream, or in a synchronisation.
-- The edge that was met last set the node going, and keeps its recorded lag, so that an unchanged replay gives the
-- capture. The others get the usual lag of their kind. A delay too long for any lag is the node's own gap.
WITH ranks_with_tasks AS MATERIALIZED (
  SELECT rank, max(task) AS tasks, least(min(first_ns), min(handed_ns), min(issued_ns)) AS first_ns FROM _tasks GROUP BY rank
),

spans AS NOT MATERIALIZED (
  SELECT rank, tasks + span AS node, is_queue, start_ns, end_ns, enqueued_ns FROM _host_spans JOIN ranks_with_tasks USING (rank)
),

host_waits AS MATERIALIZED (
  SELECT rank, tasks + span AS node, task, resumed_ns, is_recorded FROM _host_waits JOIN ranks_with_tasks USING (rank)
),

waits(rank, source, node, basis, distance_ns) AS MATERIALIZED (
  SELECT waits.rank, source, waits.task, basis, waiting.start_ns - awaited.end_ns
  FROM _stream_waits AS waits
  JOIN _tasks AS waiting USING (rank, task)
  JOIN _tasks AS awaited ON awaited.rank = waits.rank AND awaited.task = source
  UNION ALL
  SELECT rank, task, node, if(is_recorded, 'recorded', 'inferred'), resumed_ns - end_ns FROM host_waits JOIN _tasks USING (rank, task)
),

lanes AS (
  SELECT
    rank, task AS node, true AS is_task, start_ns, is_queued AS from_queue, released_ns AS handed_ns, lag(end_ns) OVER () AS free_ns,
    -- Sends and receives of one group may run side by side.
    if(kind = 'meeting' AND start_ns < free_ns - getvariable('_same_instant_ns'), NULL, previous_in((rank, lane), task)) AS previous
  FROM (SELECT rank, lane, task, kind, start_ns, end_ns, is_queued, released_ns FROM _tasks ORDER BY rank, lane, task)
  UNION ALL
  SELECT rank, node, false, start_ns, false, enqueued_ns, lag(end_ns) OVER (), previous_in((rank, is_queue), node)
  FROM (FROM spans ORDER BY rank, node)
),

-- A lane's first span, and a task that waits for nothing known, keep their distance from the rank's start.
distances AS (
  SELECT
    lanes.rank, lanes.node, is_task, is_recorded, handing.node AS handing_node, wait_ns,
    coalesce(previous, if(is_task AND coalesce(handing.node, wait_ns) IS NOT NULL, NULL, 0)) AS lane_node,
    coalesce(resumed_ns, lanes.start_ns) - CASE WHEN lane_node > 0 THEN free_ns WHEN lane_node = 0 THEN first_ns END AS lane_ns,
    coalesce(resumed_ns, lanes.start_ns) - handing.end_ns AS handing_ns
  FROM lanes
  JOIN ranks_with_tasks USING (rank)
  LEFT JOIN host_waits USING (rank, node)
  LEFT JOIN (SELECT rank, node, min(distance_ns) AS wait_ns FROM waits WHERE basis IN ('recorded', 'inferred') GROUP BY ALL) USING (rank, node)
  LEFT JOIN spans AS handing ON handing.rank = lanes.rank AND handing.is_queue = from_queue AND handing.end_ns = handed_ns
),

last_met AS MATERIALIZED (
  SELECT
    * EXCLUDE (wait_ns), least(lane_ns, handing_ns, wait_ns) AS nearest_ns,
    CASE nearest_ns WHEN lane_ns THEN 'lane' WHEN handing_ns THEN 'handing' ELSE 'wait' END AS kind,
    nearest_ns > if(is_task AND kind = 'lane', getvariable('_stream_latency_ns'), getvariable('_same_instant_ns')) AS is_late
  FROM distances
),

usual_lags AS MATERIALIZED (
  SELECT
    rank, is_task, coalesce(any_value(lag_ns) FILTER (kind = 'lane'), 0) AS usual_lane_ns,
    coalesce(any_value(lag_ns) FILTER (kind = 'handing'), 0) AS usual_handing_ns,
    coalesce(any_value(lag_ns) FILTER (kind = 'wait'), 0) AS usual_wait_ns
  FROM (SELECT rank, is_task, kind, quantile_disc(if(is_late, NULL, nearest_ns), 0.5) AS lag_ns FROM last_met GROUP BY rank, is_task, kind)
  GROUP BY rank, is_task
),

nodes AS NOT MATERIALIZED (
  SELECT
    *,
    if(is_late, nearest_ns - greatest(CASE kind WHEN 'lane' THEN usual_lane_ns WHEN 'handing' THEN usual_handing_ns ELSE usual_wait_ns END, 0), 0) AS gap_ns
  FROM last_met
  JOIN usual_lags USING (rank, is_task)
),

edges(rank, source, node, basis, distance_ns, usual_ns, nearest_ns, gap_ns) AS (
  SELECT rank, lane_node, node, 'recorded', lane_ns, usual_lane_ns, nearest_ns, gap_ns FROM nodes WHERE lane_node IS NOT NULL
  UNION ALL
  SELECT rank, handing_node, node, 'recorded', handing_ns, usual_handing_ns, nearest_ns, gap_ns FROM nodes WHERE handing_node IS NOT NULL
  UNION ALL
  SELECT rank, source, node, basis, distance_ns, usual_wait_ns, nearest_ns, gap_ns FROM nodes JOIN waits USING (rank, node)
  UNION ALL
  -- What was taken for a wait may have been work.
  SELECT rank, lane_node, node, 'possible', lane_ns, 0, lane_ns, 0 FROM last_met WHERE NOT is_recorded
)

SELECT
  rank,
  source::BIGINT AS source,
  node::BIGINT AS node,
  basis::VARCHAR AS basis,  -- As in `_stream_waits`.
  least(distance_ns - gap_ns, if(distance_ns <= nearest_ns, NULL, usual_ns))::BIGINT AS lag_ns,  -- From the source's end. Negative where clocks disagree.
  gap_ns::BIGINT AS gap_ns  -- The node's: it passes once all of its edges are met.
FROM edges
