-- Runs of one name may be of unrelated workloads, which get a chart each.
SELECT * REPLACE (if(count(DISTINCT workload) OVER (PARTITION BY job) > 1, concat_ws(' ', job, workload[:6]), job) AS job) FROM run_trends
