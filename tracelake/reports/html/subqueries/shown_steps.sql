-- Those asked for, the slow ones, and those in which a rank stands out most.
SELECT step FROM own_work GROUP BY step
QUALIFY list_contains($asked_steps, step) OR row_number() OVER (
  ORDER BY step IN (SELECT step FROM slow_steps) IS true DESC, max(excess_share) DESC NULLS LAST, max(step_ns) DESC, step
) <= 6
