-- Steps that took longer than the median step of like work, with the rank whose own work grew most in each.
-- Grain: job_step
-- Needs: rank_steps
--
-- Where a server's passes do not say what they are, those of the same operators and shapes are alike.
WITH signatures AS (
  SELECT rank, step, bit_xor(hash(op_type, input_shapes))::VARCHAR AS signature FROM _served_operators GROUP BY ALL
),

paced AS (
  SELECT
    rank, step, job_step, coalesce(work, signature, '') AS work, computing_ns,
    paced_ns(times.step_ns, preparing_ns, phase) AS step_ns, paced_ns(idle_ns, preparing_ns, phase) AS idle_ns
  FROM (FROM rank_steps WHERE is_judged AND NOT is_cut) AS times
  JOIN (SELECT rank, step, job_step, phase, work FROM step_facts) USING (rank, step)
  JOIN (SELECT rank, step, preparing_ns FROM step_times) USING (rank, step)
  LEFT JOIN signatures USING (rank, step)
  WHERE phase IS DISTINCT FROM 'dummy'
),

cells AS (
  SELECT
    rank, step, job_step, work, step_ns,
    computing_ns - quantile_disc(computing_ns, 0.5) OVER own AS more_computing_ns,
    idle_ns - quantile_disc(idle_ns, 0.5) OVER own AS more_idle_ns
  FROM paced
  WINDOW own AS (PARTITION BY rank, work)
),

steps AS (
  SELECT
    job_step,
    median(step_ns) AS took_ns,
    -- A rank waits for the others, so a step's work is that of all.
    list_sort(list(DISTINCT work)) AS works,
    quantile_disc(took_ns, 0.5) OVER (PARTITION BY works) AS normal_ns,
    works = [''] OR count(*) OVER (PARTITION BY works) >= getvariable('_least_like_passes') AS is_compared,
    arg_max(cells, (more_computing_ns + more_idle_ns, -rank)) AS worst,
    median(more_computing_ns + more_idle_ns) AS common_ns
  FROM cells
  GROUP BY job_step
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
  WHERE is_compared AND took_ns > (1 + getvariable('slow_step_share')) * normal_ns
)

SELECT
  worst.step::BIGINT AS step,  -- As the rank that grew most numbers it.
  job_step,
  took_ns::BIGINT AS step_ns,  -- Its length on the median rank.
  normal_ns::BIGINT AS normal_ns,  -- That of the median step of like work.
  cause::VARCHAR AS cause,  -- Where the extra time went: compute, host or communication.
  if(cause <> 'communication' AND common_ns < getvariable('_lone_growth_share') * grown_ns, worst.rank, NULL)::BIGINT AS rank  -- NULL where no rank stands out.
FROM explained
ORDER BY job_step
