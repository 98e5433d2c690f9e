-- Both sides' host calls in the steps compared, with their depth and the time that is their own.
-- Scope: pair
--
-- A running sum over starts and ends gives each call's depth, and its parent is the last call begun one level up.
WITH calls AS (
  SELECT 'base' AS side, rank, kind, name, thread, start_ns, duration_ns, queue_id, NULL AS connection_id FROM base.framework_calls
  UNION ALL SELECT 'new', rank, kind, name, thread, start_ns, duration_ns, queue_id, NULL FROM new.framework_calls
  UNION ALL SELECT 'base', rank, coalesce(level, 'api'), name, thread, start_ns, duration_ns, NULL, connection_id FROM base.api_calls
  UNION ALL SELECT 'new', rank, coalesce(level, 'api'), name, thread, start_ns, duration_ns, NULL, connection_id FROM new.api_calls
),

windows AS (
  SELECT DISTINCT side, rank, weight, coalesce(start_ns, 0) AS from_ns, coalesce(end_ns, 2 ^ 62)::BIGINT AS until_ns
  FROM _side_steps
  LEFT JOIN (SELECT 'base' AS side, * FROM base.steps UNION ALL SELECT 'new', * FROM new.steps) USING (side, rank, step)
),

chosen AS MATERIALIZED (
  SELECT calls.*, weight, row_number() OVER (ORDER BY calls.side, calls.rank, start_ns, duration_ns DESC) AS call_id
  FROM (FROM calls WHERE kind <> 'python' AND NOT starts_with(coalesce(name, ''), 'ProfilerStep#')) AS calls
  ASOF JOIN windows ON windows.side = calls.side AND windows.rank = calls.rank AND from_ns <= start_ns
  WHERE start_ns < until_ns
),

deep AS MATERIALIZED (
  SELECT *, sum(change) OVER (PARTITION BY side, rank, thread, kind ORDER BY time_ns, change, call_id ROWS UNBOUNDED PRECEDING) AS depth
  FROM (SELECT *, unnest([start_ns, start_ns + greatest(duration_ns, 1)]) AS time_ns, unnest([1, -1]) AS change FROM chosen)
  QUALIFY change = 1
),

inside AS (
  SELECT parent.call_id, sum(child.duration_ns) AS inside_ns
  FROM deep AS child
  ASOF JOIN deep AS parent
    ON parent.side = child.side AND parent.rank = child.rank AND parent.thread = child.thread AND parent.kind = child.kind
    AND parent.depth = child.depth - 1 AND parent.call_id < child.call_id
  GROUP BY ALL
)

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
LEFT JOIN inside USING (call_id)
