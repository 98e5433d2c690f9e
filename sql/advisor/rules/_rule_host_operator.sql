-- One call that keeps the host for far longer than the others. An operator that launches no kernel runs on the CPU.
-- Needs: _long_gaps
-- Feeds: claims
WITH lines AS (
  SELECT rank, host_call AS name, arg_max(source, (idle_ns, source)) AS source FROM idle_causes GROUP BY ALL
),

gaps AS (
  SELECT *, contains(name, '::') AND NOT EXISTS (FROM kernel_origins WHERE operator = name) AND name NOT IN (SELECT launched_by FROM kernels WHERE launched_by IS NOT NULL) AS is_on_cpu
  FROM _long_gaps
  WHERE kind = 'host_operator'
)

SELECT
  rank, name::VARCHAR AS subject, budget, task, calls, total_ns, saved_ns, source,
  if(is_on_cpu, 'advice_on_cpu', 'advice_slow_call') AS message_key, if(is_on_cpu, 'fix_on_cpu', 'fix_slow_call')::VARCHAR AS action_key
FROM gaps
LEFT JOIN lines USING (rank, name)
