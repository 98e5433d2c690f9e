-- What each node of a rank's graph waits for. Node 0 is the rank's start; then come its tasks, then its host's spans.
-- Scope: rank
-- Needs: _tasks
--
-- The edge that was met last set the node going, and keeps its recorded lag, so that an unchanged replay gives the
-- capture. The others get the usual lag of their kind. A delay too long for any lag is the node's own gap.
WITH ranks_with_tasks AS MATERIALIZED (
  SELECT rank, max(task) AS tasks, least(min(first_ns), min(handed_ns), min(issued_ns)) AS first_ns FROM _tasks GROUP BY rank
),

spans AS MATERIALIZED (
  SELECT rank, tasks + span AS node, is_queue, coalesce(resumed_ns, start_ns) AS start_ns, end_ns, enqueued_ns, first_ns,
    waits.task AS awaited, is_recorded
  FROM _host_spans
  JOIN ranks_with_tasks USING (rank)
  LEFT JOIN _host_waits AS waits USING (rank, span)
),

stream_order AS (
  SELECT *, previous_in((rank, lane), task) AS source, previous_in((rank, lane), end_ns) AS source_end_ns
  FROM (SELECT rank, lane, task, kind, start_ns, end_ns FROM _tasks ORDER BY rank, lane, task)
),

host_order AS (
  SELECT *, previous_in((rank, is_queue), node) AS source, previous_in((rank, is_queue), end_ns) AS source_end_ns
  FROM (FROM spans ORDER BY rank, node)
),

dependencies(rank, source, node, kind, basis, distance_ns) AS MATERIALIZED (
  SELECT rank, source, task, 'stream', 'recorded', start_ns - source_end_ns
  FROM stream_order
  -- Sends and receives of one group may run side by side.
  WHERE source IS NOT NULL AND (kind <> 'meeting' OR start_ns >= source_end_ns - getvariable('_same_instant_ns'))
  UNION ALL
  SELECT _tasks.rank, node, task, 'launch', 'recorded', _tasks.start_ns - released_ns
  FROM _tasks JOIN spans ON spans.rank = _tasks.rank AND is_queue = is_queued AND spans.end_ns = released_ns
  UNION ALL
  SELECT waits.rank, source, waits.task, 'other_stream', basis, waiting.start_ns - awaited.end_ns
  FROM _stream_waits AS waits
  JOIN _tasks AS waiting USING (rank, task)
  JOIN _tasks AS awaited ON awaited.rank = waits.rank AND awaited.task = source
  UNION ALL
  SELECT rank, coalesce(source, 0), node, 'thread', 'recorded', start_ns - coalesce(source_end_ns, first_ns) FROM host_order
  UNION ALL
  SELECT taken.rank, put.node, taken.node, 'queue', 'recorded', taken.start_ns - put.end_ns
  FROM spans AS taken JOIN spans AS put ON put.rank = taken.rank AND NOT put.is_queue AND put.end_ns = taken.enqueued_ns
  UNION ALL
  SELECT spans.rank, awaited, node, 'synchronisation', if(is_recorded, 'recorded', 'inferred'), spans.start_ns - _tasks.end_ns
  FROM spans JOIN _tasks ON _tasks.rank = spans.rank AND task = awaited
),

-- A task that waits for nothing known keeps its distance from the rank's start.
all_dependencies AS (
  FROM dependencies
  UNION ALL
  SELECT rank, 0, task, 'stream', 'recorded', start_ns - ranks_with_tasks.first_ns
  FROM (SELECT rank, task, start_ns FROM _tasks)
  JOIN ranks_with_tasks USING (rank)
  ANTI JOIN (SELECT rank, node AS task FROM dependencies WHERE basis IN ('recorded', 'inferred')) USING (rank, task)
),

last_met AS MATERIALIZED (
  SELECT
    rank, node, min(distance_ns) AS nearest_ns, arg_min(kind, distance_ns) AS kind,
    if(arg_min(kind, distance_ns) = 'stream', getvariable('_stream_latency_ns'), getvariable('_same_instant_ns')) AS longest_lag_ns
  FROM all_dependencies
  WHERE basis IN ('recorded', 'inferred')
  GROUP BY rank, node
),

usual_lags AS MATERIALIZED (
  SELECT rank, kind, quantile_disc(nearest_ns, 0.5) AS usual_ns FROM last_met WHERE nearest_ns <= longest_lag_ns GROUP BY ALL
),

gaps AS (
  SELECT rank, node, nearest_ns, if(nearest_ns > longest_lag_ns, nearest_ns - greatest(usual_ns, 0), 0) AS gap_ns
  FROM last_met
  LEFT JOIN usual_lags USING (rank, kind)
),

edges AS (
  SELECT
    rank, source, node, kind, basis, gap_ns,
    least(distance_ns - gap_ns, if(distance_ns <= nearest_ns, NULL, coalesce(usual_ns, 0))) AS lag_ns
  FROM all_dependencies
  JOIN gaps USING (rank, node)
  LEFT JOIN usual_lags USING (rank, kind)
  UNION ALL
  -- What was taken for a wait may have been work.
  SELECT rank, coalesce(source, 0), node, 'thread', 'possible', 0, start_ns - coalesce(source_end_ns, first_ns)
  FROM host_order
  WHERE NOT is_recorded
)

SELECT
  rank,
  source::BIGINT AS source,
  node::BIGINT AS node,
  kind::VARCHAR AS kind,  -- stream, launch, other_stream, thread, queue or synchronisation.
  basis::VARCHAR AS basis,  -- As in `_stream_waits`.
  lag_ns::BIGINT AS lag_ns,  -- From the source's end. Negative where clocks disagree.
  gap_ns::BIGINT AS gap_ns  -- The node's: it passes once all of its edges are met.
FROM edges
