-- The steps that are compared. Weights make every figure a mean over a side's ranks and steps.
-- Scope: pair
--
-- Steps cut off by the capture, and kernels that no step claims, are left out where there are whole steps. Ranks
-- known only from a summary are left out where others have kernels, so that the parts add up to the same whole.
WITH waits AS (
  SELECT side, rank, coalesce(step, -1) AS step, sum(wait_ns) / nullif(sum(duration_ns), 0) AS wait_share
  FROM pair.collective_members
  GROUP BY ALL
),

chosen AS (
  SELECT times.* REPLACE (coalesce(times.step, -1) AS step), is_cut AND times.source = 'kernels' AS may_be_short
  FROM pair.step_times AS times
  LEFT JOIN pair.step_facts AS facts ON facts.side = times.side AND facts.rank = times.rank AND facts.step IS NOT DISTINCT FROM times.step
  QUALIFY rank() OVER (PARTITION BY times.side ORDER BY is_counted DESC NULLS LAST, times.source) = 1
)

SELECT
  side::VARCHAR AS side,
  rank,
  step,
  (1 / count(*) OVER (PARTITION BY side))::DOUBLE AS weight,
  step_ns,
  coalesce(preparing_ns, 0)::BIGINT AS preparing_ns,
  computing_ns,
  exposed_communication_ns,
  free_ns,
  wait_share::DOUBLE AS wait_share,
  (may_be_short IS true)::BOOLEAN AS may_be_short
FROM chosen
LEFT JOIN waits USING (side, rank, step)
