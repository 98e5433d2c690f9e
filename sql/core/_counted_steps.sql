-- The rows of `step_times` that count.
-- Needs: step_times
SELECT
  times.rank, times.step, job_step, phase, work, step_ns, preparing_ns, computing_ns, exposed_communication_ns, free_ns,
  (free_ns + coalesce(preparing_ns, 0))::BIGINT AS idle_ns
FROM step_times AS times
JOIN step_facts AS facts ON facts.rank = times.rank AND facts.step IS NOT DISTINCT FROM times.step
WHERE is_counted
