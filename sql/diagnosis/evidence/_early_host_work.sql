-- What a host did in its first step before its graph begins, while the device still ran kernels from before the capture.
-- Scope: rank
-- Grain: rank, step, activity
-- Needs: _node_sums
WITH beginnings AS MATERIALIZED (
  SELECT rank, step, min(steps.start_ns) AS from_ns, min(sums.end_ns) AS until_ns
  FROM (FROM _node_sums WHERE kind = 'late_start') AS sums
  JOIN steps USING (rank, step)
  GROUP BY rank, step
  HAVING from_ns < until_ns
),

stalled AS (
  SELECT rank, step, activity, sum(least(end_ns, until_ns) - greatest(start_ns, from_ns)) AS busy_ns
  FROM _host_stalls
  JOIN beginnings USING (rank)
  WHERE NOT is_queue AND start_ns < until_ns AND end_ns > from_ns
  GROUP BY ALL
)

SELECT rank, step, activity::VARCHAR AS activity, busy_ns::BIGINT AS busy_ns
FROM (
  FROM stalled WHERE activity NOT IN ('synchronising', 'waiting')
  UNION ALL
  SELECT rank, step, 'other', greatest(until_ns - from_ns - coalesce(sum(busy_ns), 0), 0)
  FROM beginnings
  LEFT JOIN stalled USING (rank, step)
  GROUP BY rank, step, from_ns, until_ns
)
