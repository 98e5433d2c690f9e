-- Each rank's own time in a step on both sides, by operator type and kind of idling. Only ranks that both sides have.
-- Scope: pair
WITH parts AS (
  SELECT side, rank, op_type AS name, duration_ns AS ns FROM _side_kernels WHERE NOT is_communication
  UNION ALL
  SELECT side, rank, unnest(['idle between kernels', 'idle before the first kernel']), unnest([free_ns, preparing_ns]) FROM _side_times
),

shared_ranks AS (
  SELECT side, rank, count(*) AS steps FROM _side_times GROUP BY side, rank QUALIFY count(*) OVER (PARTITION BY rank) = 2
)

SELECT
  rank,
  name::VARCHAR AS name,
  coalesce(sum(ns / steps) FILTER (side = 'base'), 0)::BIGINT AS base_ns,
  coalesce(sum(ns / steps) FILTER (side = 'new'), 0)::BIGINT AS new_ns,
  (new_ns - base_ns)::BIGINT AS change_ns
FROM parts
JOIN shared_ranks USING (side, rank)
GROUP BY rank, name
