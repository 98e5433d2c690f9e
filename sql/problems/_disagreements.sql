-- Ranks whose files contradict each other. The kernel table is the source that is used.
-- Scope: rank
-- Needs: kernels
-- Feeds: noticed_problems
WITH reported AS (
  SELECT rank, name, group_key, min(duration_ns) AS reported_ns FROM reported_communication GROUP BY ALL HAVING count(*) = 1
),

durations AS (
  SELECT rank, count(*) AS count, min(name) AS example
  FROM communication_ops
  JOIN reported USING (rank, name, group_key)
  WHERE abs(duration_ns - reported_ns) > 50_000 + 0.01 * duration_ns
  GROUP BY rank
),

-- A kernel table that was cut at the end of a row looks whole; the dump's own summary gives it away.
computing AS (
  SELECT rank, measured_ns, reported_ns
  FROM (SELECT rank, sum(computing_ns) AS measured_ns FROM step_times WHERE source = 'kernels' GROUP BY rank)
  JOIN (SELECT rank, sum(computing_ns) AS reported_ns FROM reported_steps GROUP BY rank) USING (rank)
  WHERE measured_ns < 0.98 * reported_ns
)

SELECT rank, 'durations_disagree' AS message_key, json_object('count', count, 'name', example) AS message_args
FROM durations
UNION ALL
SELECT rank, 'kernels_fall_short', json_object('measured', measured_ns::BIGINT, 'reported', reported_ns::BIGINT)
FROM computing
