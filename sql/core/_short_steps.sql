-- Steps in which the kernels add up to less computing than the dump's own summary says.
-- Scope: rank
-- Grain: rank, step
-- Needs: kernels
--
-- A kernel table that was cut at the end of a row looks whole, and only the summary gives it away. The profiler may
-- count a kernel to a neighbouring step, so what a step lacks must be lacking from the rank's total too.
WITH measured AS (
  SELECT rank, step, sum(duration_ns) AS measured_ns FROM activity WHERE state IN ('computing', 'overlapped') GROUP BY ALL
),

reported AS (
  SELECT rank, step, max(computing_ns) AS reported_ns FROM reported_steps SEMI JOIN _step_windows USING (rank) GROUP BY ALL
),

steps AS (
  SELECT rank, step, coalesce(sum(measured_ns), 0) AS measured_ns, coalesce(sum(reported_ns), 0) AS reported_ns
  FROM (FROM measured UNION ALL BY NAME FROM reported)
  GROUP BY ALL
)

SELECT rank, step, measured_ns::BIGINT AS measured_ns, reported_ns::BIGINT AS reported_ns
FROM steps
WINDOW own AS (PARTITION BY rank)
QUALIFY least(reported_ns - measured_ns, sum(reported_ns - measured_ns) OVER own)
  > (1 - getvariable('_whole_step_share')) * greatest(reported_ns, avg(reported_ns) OVER own)
