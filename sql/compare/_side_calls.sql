-- Both sides' host calls in the steps compared, with their depth and the time that is their own.
-- Scope: pair
WITH calls AS (
  SELECT side, rank, kind, name, thread, start_ns, duration_ns, queue_id, NULL AS connection_id FROM pair.framework_calls
  UNION ALL SELECT side, rank, coalesce(level, 'api'), name, thread, start_ns, duration_ns, NULL, connection_id FROM pair.api_calls
),

windows AS (
  SELECT DISTINCT side, rank, weight, coalesce(start_ns, 0) AS from_ns, coalesce(end_ns, 2 ^ 62)::BIGINT AS until_ns
  FROM _side_steps
  LEFT JOIN pair.steps USING (side, rank, step)
),

chosen AS (
  SELECT
    calls.*, weight, hash(calls.side, calls.rank, thread, kind) AS lane, start_ns + greatest(duration_ns, 1) AS end_ns,
    row_number() OVER (ORDER BY calls.side, calls.rank, start_ns, duration_ns DESC) AS id
  FROM (FROM calls WHERE kind <> 'python' AND NOT starts_with(coalesce(name, ''), 'ProfilerStep#')) AS calls
  ASOF JOIN windows ON windows.side = calls.side AND windows.rank = calls.rank AND from_ns <= start_ns
  WHERE start_ns < until_ns
),

deep AS MATERIALIZED (FROM nested('chosen')),

inside AS (SELECT parent_id AS id, sum(duration_ns) AS inside_ns FROM deep WHERE thread IS NOT NULL GROUP BY ALL)

SELECT
  side::VARCHAR AS side,
  rank,
  weight,
  kind::VARCHAR AS kind,
  name::VARCHAR AS name,
  thread,
  start_ns,
  duration_ns,
  greatest(duration_ns - coalesce(inside_ns, 0), 0)::BIGINT AS self_ns,
  (kind = 'operator' AND depth = 1)::BOOLEAN AS is_top,
  queue_id::BIGINT AS queue_id,
  connection_id
FROM deep
LEFT JOIN inside USING (id)
