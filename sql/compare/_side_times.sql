-- The steps whose times are compared. Weights make every figure a mean over a side's ranks and steps.
-- Scope: pair
--
-- Steps cut off by the capture, and kernels that no step claims, are left out where there are whole steps. Ranks
-- known only from a summary are left out where others have kernels, so that the parts add up to the same whole.
-- A step whose kernels were lost on every rank counts by its summary, since the change may lie there.
-- Servers are compared in the kinds and sizes of pass that both have, each with the same weight on both sides.
WITH waits AS (
  SELECT side, rank, coalesce(step, -1) AS step, sum(wait_ns) / nullif(sum(duration_ns), 0) AS wait_share
  FROM pair.collective_members
  GROUP BY ALL
),

counted AS (
  SELECT
    times.* REPLACE (
      coalesce(times.step, -1) AS step, paced_ns(step_ns, preparing_ns, phase) AS step_ns, paced_ns(preparing_ns, preparing_ns, phase) AS preparing_ns
    ),
    coalesce(job_step, -1) AS job_step, phase, coalesce(work, '') AS work, is_cut, is_inferred, times.source = 'kernels' AS has_kernels
  FROM pair.step_times AS times
  LEFT JOIN pair.step_facts AS facts ON facts.side = times.side AND facts.rank = times.rank AND facts.step IS NOT DISTINCT FROM times.step
  QUALIFY rank() OVER (PARTITION BY times.side ORDER BY is_counted DESC NULLS LAST) = 1
),

whole AS (
  FROM counted
  WINDOW own AS (PARTITION BY side)
  QUALIFY (has_kernels OR NOT bool_or(has_kernels) OVER own OR (is_cut AND NOT bool_or(has_kernels) OVER (PARTITION BY side, step)))
    AND (phase IS DISTINCT FROM 'dummy' OR bool_and(phase IS NOT DISTINCT FROM 'dummy') OVER own)
    -- Nothing shows when the first inferred step began.
    AND NOT (is_inferred IS true AND step = 1 AND count(*) OVER (PARTITION BY side, rank, work) > getvariable('_least_like_passes'))
),

-- A side whose passes are of no known kind, as at level 0, can only be taken whole.
classed AS (
  SELECT * REPLACE (if((SELECT count(DISTINCT side) = 2 FROM whole WHERE work <> ''), work, '') AS work), work AS own_work FROM whole
),

works AS (
  SELECT work, least(count_if(side = 'base'), count_if(side = 'new')) AS pairs FROM classed GROUP BY work
),

chosen AS (
  SELECT
    *,
    sum(step_ns) FILTER (pairs > 0) OVER own / sum(step_ns) OVER own AS shared_share,
    count(DISTINCT own_work) OVER own > 1 AND count(DISTINCT work) OVER () = 1 AS is_unsorted,
    coalesce(pairs / nullif((SELECT sum(pairs) FROM works), 0) / count(*) OVER (PARTITION BY side, work), 1 / count(*) OVER own) AS weight
  FROM classed
  JOIN works USING (work)
  WINDOW own AS (PARTITION BY side)
)

SELECT
  side::VARCHAR AS side,
  rank,
  step,
  job_step,
  work::VARCHAR AS work,
  weight::DOUBLE AS weight,
  if(is_unsorted, 0, coalesce(shared_share, 0))::DOUBLE AS shared_share,  -- Of its side's time, that in work which both sides have.
  step_ns::BIGINT AS step_ns,
  coalesce(preparing_ns, 0)::BIGINT AS preparing_ns,
  computing_ns,
  exposed_communication_ns,
  free_ns,
  wait_share::DOUBLE AS wait_share,
  has_kernels::BOOLEAN AS has_kernels,
  (has_kernels AND is_cut IS true)::BOOLEAN AS may_be_short
FROM chosen
LEFT JOIN waits USING (side, rank, step)
WHERE weight > 0
