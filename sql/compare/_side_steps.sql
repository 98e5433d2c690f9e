-- The steps that are compared. Weights make every figure a mean over a side's ranks and steps.
-- Scope: pair
--
-- Steps cut off by the capture, and kernels that no step claims, are left out where there are whole steps. Ranks
-- known only from a summary are left out where others have kernels, so that the parts add up to the same whole.
WITH sides AS (
  SELECT 'base' AS side, * FROM base.step_times UNION ALL SELECT 'new', * FROM new.step_times
),

counted AS (
  SELECT 'base' AS side, rank, step, is_counted, is_cut FROM base.step_facts
  UNION ALL
  SELECT 'new', rank, step, is_counted, is_cut FROM new.step_facts
),

waits AS (
  SELECT side, rank, coalesce(step, -1) AS step, sum(wait_ns) / nullif(sum(duration_ns), 0) AS wait_share
  FROM (SELECT 'base' AS side, * FROM base.collective_members UNION ALL SELECT 'new', * FROM new.collective_members)
  GROUP BY ALL
),

chosen AS (
  SELECT sides.* REPLACE (coalesce(sides.step, -1) AS step), is_cut AND source = 'kernels' AS may_be_short
  FROM sides
  LEFT JOIN counted ON counted.side = sides.side AND counted.rank = sides.rank AND counted.step IS NOT DISTINCT FROM sides.step
  QUALIFY rank() OVER (PARTITION BY sides.side ORDER BY is_counted DESC NULLS LAST, source) = 1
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
