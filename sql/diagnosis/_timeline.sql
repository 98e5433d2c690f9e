-- Each rank's time reduced to the points where it meets others, with its own work before each point.
-- Scope: rank
-- Needs: communication_ops or _step_windows
--
-- The points are the edges of steps, the start of each communication operator, and the end of each one that the rank
-- waited for. It waited if it computed nothing meanwhile, or if it had run out of work and that end set it going.
WITH computed AS (
  SELECT rank, start_ns, running_max_in(rank, start_ns + duration_ns) AS reach_ns, next_in(rank, start_ns) AS next_ns
  FROM (FROM kernels WHERE NOT is_communication ORDER BY rank, kernel_id)
),

-- The sum runs on through all ranks, so each rank takes off what it stood at before its first kernel.
progress AS (
  SELECT rank, start_ns, next_ns, reach_ns, sum_ns + running_max_in(rank, added_ns - sum_ns) AS done_ns
  FROM (
    SELECT *, sum(added_ns) OVER (ROWS UNBOUNDED PRECEDING)::BIGINT AS sum_ns
    FROM (SELECT *, reach_ns - greatest(start_ns, previous_in(rank, reach_ns)) AS added_ns FROM computed)
  )
),

operators AS (
  SELECT
    rank, op_id, step, start_ns, duration_ns,
    start_ns - lag(start_ns + duration_ns) OVER in_group AS pause_ns,
    lead(start_ns) OVER in_group - start_ns - duration_ns AS next_pause_ns,
    if(pause_ns >= 0, lag(op_id) OVER in_group, NULL) AS after_op,
    -- In the middle of a queue, an operator starts when the one before ends, whenever it was issued.
    coalesce(pause_ns BETWEEN 0 AND 50_000 AND next_pause_ns BETWEEN 0 AND 50_000 AND NOT is_p2p(kind), false) AS is_queued
  FROM communication_ops
  WHERE start_ns IS NOT NULL AND duration_ns IS NOT NULL
  WINDOW in_group AS (PARTITION BY rank, group_key, group_tag ORDER BY op_id)
),

points AS (
  SELECT *, false AS is_end, start_ns AS time_ns, start_ns AS probe_ns FROM operators
  UNION ALL BY NAME
  -- The next kernel may be stamped a little before the end that released it, so an end is looked at just before.
  SELECT
    rank, op_id, step, duration_ns, true AS is_end, start_ns + duration_ns AS time_ns,
    greatest(start_ns, time_ns - 20_000) AS probe_ns
  FROM operators
  UNION ALL BY NAME
  SELECT rank, false AS is_end, time_ns, time_ns AS probe_ns
  FROM (SELECT DISTINCT rank, unnest([start_ns, end_ns]) AS time_ns FROM _step_windows)
),

probed AS (
  SELECT
    points.*, reach_ns, next_ns,
    coalesce(done_ns - greatest(reach_ns - probe_ns, 0), 0) AS so_far_ns,
    -- At one instant: ends, step edges, starts, then the ends of operators that took no time.
    CASE WHEN op_id IS NULL THEN 1 WHEN NOT is_end THEN 2 WHEN duration_ns > 0 THEN 0 ELSE 3 END AS turn
  FROM points
  ASOF LEFT JOIN (FROM progress WHERE next_ns IS DISTINCT FROM start_ns) AS progress
    ON progress.rank = points.rank AND progress.start_ns <= probe_ns
),

kept AS (
  SELECT *
  FROM probed
  WINDOW in_time AS (PARTITION BY rank ORDER BY time_ns, turn, op_id)
  QUALIFY NOT is_end
    OR so_far_ns - min(so_far_ns) OVER (PARTITION BY rank, op_id) <= 2_000 + 0.02 * duration_ns
    OR (
      reach_ns <= probe_ns
      AND NOT coalesce(lead(is_end) OVER in_time AND lead(time_ns) OVER in_time <= coalesce(next_ns, 2 ** 63), false)
    )
),

intervals AS (
  SELECT
    *,
    row_number() OVER in_time AS point,
    coalesce(lag(time_ns) OVER in_time, time_ns) AS since_ns,
    greatest(so_far_ns - coalesce(lag(so_far_ns) OVER in_time, so_far_ns), 0) AS busy_ns,
    if(is_end, greatest(time_ns - greatest(since_ns, reach_ns), 0), 0) AS held_ns,
    greatest(time_ns - since_ns - busy_ns - held_ns, 0) AS rest_ns
  FROM kept
  WINDOW in_time AS (PARTITION BY rank ORDER BY time_ns, turn, op_id)
),

-- A rank without kernels has only its summary to say how much of the time between operators was computing.
summaries AS (
  SELECT rank, sum(computing_ns - overlapped_ns) / nullif(sum(step_ns - communication_ns), 0) AS busy_share
  FROM step_times
  WHERE source = 'summary'
  GROUP BY rank
),

placed AS (
  SELECT
    intervals.* REPLACE (if(windows.rank IS NULL, intervals.step, windows.step) AS step),
    coalesce(since_ns >= windows.end_ns, false) AS is_outside,
    (rest_ns * coalesce(busy_share, 0))::BIGINT AS assumed_ns,
    count_if(is_end) OVER (PARTITION BY intervals.rank ORDER BY point ROWS UNBOUNDED PRECEDING) - is_end::INTEGER AS waits
  FROM intervals
  ASOF LEFT JOIN _step_windows AS windows ON windows.rank = intervals.rank AND windows.start_ns <= since_ns
  LEFT JOIN summaries ON summaries.rank = intervals.rank
),

resumed AS (
  SELECT
    *,
    busy_ns + assumed_ns > 0 AND waits IS DISTINCT FROM max(if(busy_ns + assumed_ns > 0, waits, NULL))
      OVER (PARTITION BY rank, step ORDER BY point ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS resumes
  FROM placed
)

SELECT
  rank,
  point::BIGINT AS point,
  step,
  op_id::BIGINT AS op_id,  -- NULL at the edge of a step.
  is_end::BOOLEAN AS is_end,
  time_ns,
  (busy_ns + assumed_ns)::BIGINT AS computing_ns,
  if(is_outside, 0, rest_ns - assumed_ns)::BIGINT AS idle_ns,  -- Neither computing nor waiting for communication.
  if(is_outside, rest_ns, 0)::BIGINT AS outside_ns,  -- Between steps that do not follow each other.
  after_op::BIGINT AS after_op,  -- The operator of its group that had to end first.
  coalesce(is_queued, false)::BOOLEAN AS is_queued,
  count_if(resumes) OVER (
    PARTITION BY rank, step ORDER BY point ROWS UNBOUNDED PRECEDING
  )::BIGINT AS pass  -- Counts the step's runs of computing between waits. Peers do the same work in the same pass.
FROM resumed
