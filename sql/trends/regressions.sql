-- Runs whose step is slower than in the earlier runs of their job.
-- Scope: lake
-- Grain: run
SELECT run, job, captured_ns, verdict, step_ns, baseline_ns, change, earlier_runs, captured_at
FROM run_trends
WHERE is_regression
