-- Each device's idle time, cut where a copy runs and where the next task is launched.
-- Scope: rank
-- Needs: activity
--
-- Once the next task is launched, the host no longer holds the device up. Kernels of one graph are launched together,
-- so a gap between them is the device's even where no launch was recorded. Two kinds of gap may be work that was not
-- recorded: one after the launch of a graph that left no kernel, and a wait for the device before its first kernel.
WITH gaps AS MATERIALIZED (
  SELECT rank, step, start_ns, start_ns + duration_ns AS end_ns, state = 'preparing' AS is_before_step, first_ns, row_number() OVER () AS gap
  FROM activity
  JOIN (SELECT rank, min(start_ns) AS first_ns FROM activity GROUP BY rank) USING (rank)
  WHERE state IN ('free', 'preparing')
),

-- The sweep counts copies in the low bits of its weight, and has the gap's number in the high ones.
intervals AS NOT MATERIALIZED (
  SELECT rank AS lane, start_ns, end_ns, gap << 24 AS weight FROM gaps
  UNION ALL
  SELECT rank, start_ns, end_ns, 1 FROM _tasks WHERE kind = 'copy'
),

graph_kernels AS (
  SELECT rank, kernel_id, true AS is_in_graph
  FROM kernels
  WHERE is_graph_kernel(model_id, op_state)
  QUALIFY task_id > min(task_id) OVER (PARTITION BY rank, step, model_id, stream)
),

next_tasks AS MATERIALIZED (
  SELECT
    rank, start_ns AS next_ns, min(task) AS task, arg_min_null(kernel_id, task) AS kernel_id, min(issued_ns) AS issued_ns, min(released_ns) AS released_ns,
    bool_and(kind = 'copy') AS is_copy,
    coalesce(bool_or(is_in_graph), false) OR min(issued_ns) = lag(min(issued_ns)) OVER (PARTITION BY rank ORDER BY start_ns) IS true AS is_in_graph
  FROM (FROM _tasks WHERE kernel_id IS NOT NULL OR kind = 'copy')
  LEFT JOIN graph_kernels USING (rank, kernel_id)
  GROUP BY rank, start_ns
),

awaited_copies AS (
  SELECT copies.rank, next_ns, true AS is_awaited_copy
  FROM (FROM next_tasks WHERE is_copy) AS copies
  ASOF JOIN (FROM _host_stalls WHERE activity = 'synchronising') AS syncs ON syncs.rank = copies.rank AND syncs.start_ns >= issued_ns
  WHERE syncs.start_ns - released_ns <= getvariable('_prompt_wait_ns') AND syncs.end_ns >= next_ns
),

graph_launches AS MATERIALIZED (
  SELECT rank, start_ns, duration_ns FROM api_calls SEMI JOIN (FROM _call_totals WHERE kind = 'api' AND is_graph_launch(name)) USING (rank, name)
),

empty_graphs AS (
  SELECT calls.rank, calls.start_ns AS launch_ns
  FROM graph_launches AS calls
  ASOF LEFT JOIN (FROM _tasks SEMI JOIN graph_launches USING (rank) WHERE issued_ns IS NOT NULL) AS tasks
    ON tasks.rank = calls.rank AND issued_ns >= calls.start_ns
  WHERE calls.rank IN (SELECT rank FROM _tasks WHERE issued_ns IS NOT NULL) AND (issued_ns <= calls.start_ns + calls.duration_ns) IS NOT true
),

-- Each stretch, with the next task to start after it begins, and the next launch of such a graph.
ahead AS (
  SELECT
    lane, start_ns, duration_ns, weight,
    latest_in(lane, if(turn = 2, start_ns, NULL)) AS next_ns, latest_in(lane, if(turn = 0, start_ns, NULL)) AS launch_ns
  FROM (
    SELECT rank AS lane, launch_ns AS start_ns, 0 AS turn FROM empty_graphs
    UNION ALL BY NAME SELECT *, 1 AS turn FROM sweep('intervals')
    UNION ALL BY NAME SELECT rank AS lane, next_ns AS start_ns, 2 AS turn FROM next_tasks
    ORDER BY lane, start_ns DESC, turn
  )
  QUALIFY turn = 1
),

stretches AS (
  SELECT
    lane AS rank, gaps.step, swept.start_ns, swept.start_ns + duration_ns AS until_ns, weight > gap << 24 AS is_copying,
    is_before_step, is_before_step AND gaps.start_ns = first_ns AS is_before_capture, gaps.start_ns AS gap_start_ns, gaps.end_ns - gaps.start_ns AS gap_ns,
    next_tasks.* EXCLUDE (rank), launch_ns < least(issued_ns, until_ns) AS follows_empty_graph, is_awaited_copy
  FROM ahead AS swept
  JOIN gaps ON gap = weight >> 24
  LEFT JOIN next_tasks ON next_tasks.rank = lane AND next_tasks.next_ns = swept.next_ns
  LEFT JOIN awaited_copies ON awaited_copies.rank = lane AND awaited_copies.next_ns = next_tasks.next_ns
),

halves AS (
  SELECT
    *, unnest([start_ns, launched_ns]) AS from_ns, unnest([launched_ns, until_ns]) AS to_ns, unnest([false, true]) AS is_launched
  FROM (
    SELECT
      *,
      CASE WHEN is_copying OR (is_in_graph AND released_ns IS NULL) THEN start_ns ELSE greatest(start_ns, least(released_ns, until_ns)) END AS launched_ns
    FROM stretches
  )
)

SELECT
  rank,
  step,
  is_before_step::BOOLEAN AS is_before_step,
  is_before_capture::BOOLEAN AS is_before_capture,  -- It lies before the rank's first kernel.
  gap_start_ns::BIGINT AS gap_start_ns,  -- Of the whole gap that it is part of.
  gap_ns::BIGINT AS gap_ns,
  from_ns::BIGINT AS start_ns,
  to_ns::BIGINT AS end_ns,
  task::BIGINT AS task,  -- The next to start.
  kernel_id,
  issued_ns::BIGINT AS issued_ns,
  CASE
    WHEN is_copying THEN 'copying'
    WHEN NOT is_launched THEN if(follows_empty_graph, 'unrecorded', NULL)
    WHEN is_awaited_copy THEN NULL
    WHEN is_before_capture THEN 'unrecorded'
    WHEN is_in_graph THEN 'in_graph'
    ELSE 'device'
  END::VARCHAR AS device_cause,  -- NULL while the host holds the device up, or blocks on the copy that comes next.
  is_launched::BOOLEAN AS is_launched
FROM halves
WHERE to_ns > from_ns
