-- Each pass's window, and its idle time before, in and after the layers.
-- Scope: rank
-- Needs: _pass_facts
WITH idle AS (
  SELECT
    facts.rank, facts.step,
    sum(duration_ns) FILTER (start_ns < layers_start_ns) AS before_ns,
    sum(duration_ns) FILTER (start_ns >= layers_start_ns AND start_ns < layers_end_ns) AS layers_ns,
    sum(duration_ns) FILTER (start_ns >= layers_end_ns) AS after_ns
  FROM activity
  JOIN _pass_facts AS facts ON facts.rank = activity.rank AND facts.step IS NOT DISTINCT FROM activity.step
  WHERE state = 'free'
  GROUP BY ALL
)

SELECT
  facts.rank,
  facts.step,
  start_ns,
  first_ns,
  end_ns,
  if(layers > 0, coalesce(before_ns, 0), NULL)::BIGINT AS before_idle_ns,
  if(layers > 0, coalesce(layers_ns, 0), NULL)::BIGINT AS layers_idle_ns,
  if(layers > 0, coalesce(after_ns, 0), NULL)::BIGINT AS after_idle_ns
FROM _pass_facts AS facts
JOIN _step_windows AS windows ON windows.rank = facts.rank AND windows.step IS NOT DISTINCT FROM facts.step
LEFT JOIN idle ON idle.rank = facts.rank AND idle.step IS NOT DISTINCT FROM facts.step
