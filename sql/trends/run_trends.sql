-- Each run beside the earlier runs of its workload.
-- Scope: lake
-- Grain: run
--
-- The baseline is the median of up to ten runs before it with the same workload, kind of pass, size and chip. A run with
-- `input_gaps` is in no baseline. How a series scatters is taken from the changes between its neighbouring runs, of which
-- a regression is only one. Until there are enough, idle time is taken to scatter as hosts do, and a server's
-- attention is excused, since longer requests would explain it.
--
-- A run that is slower again than one which was already slow has that one as its baseline, so that each step up is told.
WITH timed AS (
  SELECT
    * EXCLUDE (recorded, chip), run NOT IN (SELECT run FROM input_gaps) AS is_whole,
    abs(ln(step_ns / lag(step_ns) OVER (PARTITION BY series ORDER BY place))) AS move
  FROM (SELECT * EXCLUDE (workload) FROM run_summaries)
  JOIN _run_series USING (run)
  LEFT JOIN (SELECT run, verdict FROM run_health) USING (run)
  WHERE step_ns > 0
),

dated AS (
  SELECT
    *,
    list({'place': place, 'run': run, 'ns': step_ns, 'verdict': verdict}) FILTER (is_whole) OVER before AS earlier,
    quantile_disc(step_ns, 0.5) FILTER (is_whole) OVER before AS baseline_ns,
    greatest(
      sqrt(2) * avg(step_error_ns) OVER before,
      if(
        count(move) OVER around >= getvariable('_least_moves'),
        -- The median change between two normal values is 0.95 of their standard deviation.
        baseline_ns * least(quantile_disc(move, 0.5) OVER around, getvariable('_jump_factor') * quantile_disc(move, 0.25) OVER around) / 0.95,
        getvariable('_host_scatter') * min(idle_ns) OVER before + coalesce(attention_ns, 0) / getvariable('_regression_scatters')
      )
    ) AS scatter_ns,
    greatest(coalesce(regression_share, getvariable('regression_share')) * baseline_ns, getvariable('_regression_scatters') * scatter_ns) AS allowed_ns
  FROM timed
  WINDOW
    before AS (PARTITION BY series ORDER BY place ROWS BETWEEN 10 PRECEDING AND 1 PRECEDING),
    around AS (PARTITION BY series ORDER BY place ROWS BETWEEN 20 PRECEDING AND 20 FOLLOWING)
),

based AS (
  SELECT
    * EXCLUDE (baseline_ns),
    list_max([
      one FOR one IN earlier
      IF one.ns - dated.baseline_ns <= allowed_ns / 2
        OR (least(one.ns - dated.baseline_ns, step_ns - one.ns) > allowed_ns AND one.verdict IS DISTINCT FROM 'slow_rank')
    ]) AS base,
    if(base['ns'] - dated.baseline_ns > allowed_ns, base['ns'], dated.baseline_ns) AS baseline_ns
  FROM dated
)

SELECT
  run,
  job,
  captured_ns::BIGINT AS captured_ns,  -- When collection stopped, since the Unix epoch.
  rank_count,
  verdict,
  step_ns,
  computing_ns,
  exposed_communication_ns,
  idle_ns,
  coalesce(len(earlier), 0)::BIGINT AS earlier_runs,  -- Runs in the baseline.
  baseline_ns::BIGINT AS baseline_ns,  -- Their median step, or that of `baseline_run` for a further step up; NULL for a workload's first run.
  (step_ns / baseline_ns - 1)::DOUBLE AS change,  -- Share by which the step is longer than the baseline.
  (
    step_ns - baseline_ns > allowed_ns OR if(is_whole, false, NULL)
  )::BOOLEAN AS is_regression,  -- Slower than the baseline, beyond the setting `regression_share` and the workload's own scatter. Never false for a run with `input_gaps`.
  make_timestamp(captured_ns // 1000)::TIMESTAMP AS captured_at,  -- When collection stopped, in UTC.
  base.run::VARCHAR AS baseline_run,  -- The last run before it that was about as fast as the baseline.
  workload::VARCHAR AS workload  -- As in `run_summaries`; with recomputation, that of the runs without.
FROM based
ORDER BY job, place
