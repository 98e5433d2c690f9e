-- Steps that took longer than the run's median step, with the rank whose own work grew most in each.
-- Grain: step
-- Needs: rank_steps
WITH cells AS (
  SELECT
    rank, step, step_ns,
    computing_ns - quantile_disc(computing_ns, 0.5) OVER own AS more_computing_ns,
    idle_ns - quantile_disc(idle_ns, 0.5) OVER own AS more_idle_ns
  FROM rank_steps
  WHERE is_judged AND NOT is_cut AND step IS NOT NULL
  WINDOW own AS (PARTITION BY rank)
),

steps AS (
  SELECT
    step,
    median(step_ns) AS took_ns,
    quantile_disc(took_ns, 0.5) OVER () AS normal_ns,
    arg_max(cells, (more_computing_ns + more_idle_ns, -rank)) AS worst,
    median(more_computing_ns + more_idle_ns) AS common_ns
  FROM cells
  GROUP BY step
),

explained AS (
  SELECT
    *,
    worst.more_computing_ns + worst.more_idle_ns AS grown_ns,
    CASE
      WHEN grown_ns < getvariable('_own_growth_share') * (took_ns - normal_ns) THEN 'communication'
      WHEN worst.more_computing_ns > worst.more_idle_ns THEN 'compute'
      ELSE 'host'
    END AS cause
  FROM steps
  WHERE took_ns > (1 + getvariable('slow_step_share')) * normal_ns
)

SELECT
  step,
  took_ns::BIGINT AS step_ns,  -- Its length on the median rank.
  normal_ns::BIGINT AS normal_ns,  -- That of the median step.
  cause::VARCHAR AS cause,  -- Where the extra time went: compute, host or communication.
  if(cause <> 'communication' AND common_ns < getvariable('_lone_growth_share') * grown_ns, worst.rank, NULL)::BIGINT AS rank  -- NULL where no rank stands out.
FROM explained
ORDER BY step
