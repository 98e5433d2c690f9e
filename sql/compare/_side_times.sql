-- The steps whose times are compared. Weights make every figure a mean over a side's ranks and steps.
-- Scope: pair
--
-- Steps cut off by the capture, and kernels that no step claims, are left out where there are whole steps. Ranks
-- known only from a summary are left out where others have kernels, so that the parts add up to the same whole.
-- A step whose kernels were lost on every rank counts by its summary, since the change may lie there.
WITH waits AS (
  SELECT side, rank, coalesce(step, -1) AS step, sum(wait_ns) / nullif(sum(duration_ns), 0) AS wait_share
  FROM pair.collective_members
  GROUP BY ALL
),

counted AS (
  SELECT times.* REPLACE (coalesce(times.step, -1) AS step), is_cut, times.source = 'kernels' AS has_kernels
  FROM pair.step_times AS times
  LEFT JOIN pair.step_facts AS facts ON facts.side = times.side AND facts.rank = times.rank AND facts.step IS NOT DISTINCT FROM times.step
  QUALIFY rank() OVER (PARTITION BY times.side ORDER BY is_counted DESC NULLS LAST) = 1
),

chosen AS (
  FROM counted
  QUALIFY has_kernels OR NOT bool_or(has_kernels) OVER (PARTITION BY side) OR (is_cut AND NOT bool_or(has_kernels) OVER (PARTITION BY side, step))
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
  has_kernels::BOOLEAN AS has_kernels,
  (has_kernels AND is_cut IS true)::BOOLEAN AS may_be_short
FROM chosen
LEFT JOIN waits USING (side, rank, step)
