-- Each run beside the earlier runs of its job.
-- Scope: lake
-- Grain: run
--
-- The baseline is the median of up to ten runs before it with as many ranks: those of the same job, or failing that
-- of the same workload. A job whose runs scatter must be slower by three robust deviations too. A run with
-- `input_gaps` is in no baseline.
WITH dated AS (
  SELECT
    *,
    list(step_ns) FILTER (is_whole) OVER (
      PARTITION BY job, work, rank_count ORDER BY captured_ns, length(run), run ROWS BETWEEN 10 PRECEDING AND 1 PRECEDING
    ) AS of_job,
    list(step_ns) FILTER (is_whole) OVER (
      PARTITION BY coalesce(workload, run), work, rank_count ORDER BY captured_ns, length(run), run
      ROWS BETWEEN 10 PRECEDING AND 1 PRECEDING
    ) AS of_workload
  FROM (SELECT *, run NOT IN (SELECT run FROM input_gaps) AS is_whole FROM run_summaries)
  WHERE step_ns > 0
),

compared AS (
  SELECT *, coalesce(of_job, of_workload) AS earlier, list_median(earlier) AS baseline_ns FROM dated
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
  baseline_ns::BIGINT AS baseline_ns,  -- Their median step; NULL for a job's first run.
  (step_ns / baseline_ns - 1)::DOUBLE AS change,  -- Share by which the step is longer than the baseline.
  (
    step_ns - baseline_ns > greatest(
      coalesce(regression_share, getvariable('regression_share')) * baseline_ns,
      if(len(earlier) >= 4, 3 * 1.4826 * list_mad(earlier), 0)
    )
    OR if(is_whole, false, NULL)
  )::BOOLEAN AS is_regression,  -- Slower than the baseline, beyond the setting `regression_share` and the job's own scatter. Never false for a run with `input_gaps`.
  make_timestamp(captured_ns // 1000)::TIMESTAMP AS captured_at  -- When collection stopped, in UTC.
FROM compared
LEFT JOIN (SELECT run, verdict FROM run_health) USING (run)
ORDER BY job, captured_ns, run
