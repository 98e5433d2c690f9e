-- Each operator type's time a step and rank in each run, beside the run before it of the same workload.
-- Scope: lake
-- Grain: run, op_type
SELECT
  run,
  job,
  captured_ns::BIGINT AS captured_ns,  -- When collection stopped, since the Unix epoch.
  op_type,
  (total_ns / step_count / run_summaries.rank_count)::BIGINT AS per_step_ns,  -- Its time in one step on one rank.
  (
    per_step_ns / nullif(lag(per_step_ns) OVER (PARTITION BY series, op_type ORDER BY place), 0) - 1
  )::DOUBLE AS change,  -- Share by which that is longer than in the workload's last run that had the operator.
  make_timestamp(captured_ns // 1000)::TIMESTAMP AS captured_at  -- When collection stopped, in UTC.
FROM operator_ranking
JOIN run_summaries USING (run)
JOIN _run_series USING (run)
