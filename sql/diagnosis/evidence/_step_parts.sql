-- What each rank's steps are made of, by name.
-- Scope: rank
-- Needs: kernels
WITH api AS (
  SELECT calls.rank, windows.step, name, calls.duration_ns
  FROM api_calls AS calls
  ASOF JOIN (
    SELECT rank, step, coalesce(steps.start_ns, 0) AS start_ns FROM _step_windows LEFT JOIN steps USING (rank, step)
    WHERE step IS NULL OR steps.start_ns IS NOT NULL
  ) AS windows ON windows.rank = calls.rank AND windows.start_ns <= calls.start_ns
),

parts AS (
  SELECT rank, step, 'operator' AS part, op_type AS name, sum(calls) AS calls, sum(total_ns) AS total_ns
  FROM operator_steps GROUP BY ALL
  UNION ALL BY NAME
  SELECT rank, step, 'communication' AS part, kind AS name, count(*) AS calls, sum(duration_ns) AS total_ns
  FROM communication_ops WHERE kernel_id IS NOT NULL GROUP BY ALL
  UNION ALL BY NAME
  SELECT rank, step, 'idle' AS part, host_call AS name, mode(cause) AS cause, count(*) AS calls, sum(duration_ns) AS total_ns
  FROM idle_gaps GROUP BY ALL
  UNION ALL BY NAME
  SELECT rank, step, 'api' AS part, name, count(*) AS calls, sum(duration_ns) AS total_ns FROM api GROUP BY ALL
)

SELECT rank, step, part::VARCHAR AS part, name::VARCHAR AS name, cause::VARCHAR AS cause, calls, total_ns FROM parts
