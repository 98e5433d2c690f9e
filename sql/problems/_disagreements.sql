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
)

SELECT rank, 'durations_disagree' AS message_key, json_object('count', count, 'name', example) AS message_args
FROM durations
