-- The time that advice can win on each rank. Gains are means over the ranks that count: those with kernels, if any has.
-- Needs: step_times
SELECT
  rank,
  greatest(count(step), 1)::BIGINT AS steps,
  sum(step_ns) AS total_ns,
  sum(computing_ns)::BIGINT AS computing_ns,
  sum(free_ns + coalesce(preparing_ns, 0))::BIGINT AS all_idle_ns,
  (bool_or(source = 'kernels') OR NOT bool_or(bool_or(source = 'kernels')) OVER ())::BOOLEAN AS is_counted
FROM step_times
GROUP BY rank
