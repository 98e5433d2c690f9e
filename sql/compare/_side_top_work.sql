-- The kernels, copies and allocations of each top-level framework operator.
-- Scope: pair
--
-- What CANN does on the dequeue thread is traced back to the enqueue that asked for it.
WITH queued AS (
  SELECT side, rank, taken.start_ns AS from_ns, taken.start_ns + taken.duration_ns AS until_ns, asked.start_ns AS asked_ns
  FROM (FROM _side_calls WHERE kind = 'dequeue') AS taken
  JOIN (FROM _side_calls WHERE kind = 'enqueue') AS asked USING (side, rank, queue_id)
),

work AS (
  SELECT side, rank, launch_thread AS thread, launch_ns AS time_ns, false AS is_queued, duration_ns, NULL AS bytes
  FROM _side_kernels
  UNION ALL
  SELECT side, rank, NULL, min(calls.start_ns), true, tasks.duration_ns, NULL
  FROM pair.device_tasks AS tasks
  JOIN _side_calls AS calls USING (side, rank, connection_id)
  WHERE tasks.name ILIKE 'memcpy%'
  GROUP BY side, rank, connection_id, tasks.start_ns, tasks.duration_ns
  UNION ALL
  SELECT side, rank, NULL, allocated_ns, starts_with(name, 'cann::'), NULL, bytes
  FROM pair.memory_blocks
),

asked AS (
  SELECT work.* REPLACE (if(is_queued AND time_ns <= until_ns, asked_ns, time_ns) AS time_ns)
  FROM (FROM work WHERE time_ns IS NOT NULL) AS work
  ASOF LEFT JOIN queued ON queued.side = work.side AND queued.rank = work.rank AND from_ns <= time_ns
),

tops AS (
  SELECT side, rank, thread, name, weight, start_ns, start_ns + duration_ns AS end_ns FROM _side_calls WHERE is_top
),

owned AS (
  SELECT asked.*, name, weight, end_ns
  FROM asked
  ASOF JOIN tops ON tops.side = asked.side AND tops.rank = asked.rank AND tops.thread = asked.thread AND start_ns <= time_ns
  UNION ALL
  SELECT asked.*, name, weight, end_ns
  FROM (FROM asked WHERE thread IS NULL) AS asked
  ASOF JOIN tops ON tops.side = asked.side AND tops.rank = asked.rank AND start_ns <= time_ns
)

SELECT
  side::VARCHAR AS side,
  name::VARCHAR AS name,
  sum(calls)::DOUBLE AS calls,
  coalesce(sum(weight * duration_ns), 0)::DOUBLE AS device_ns,
  coalesce(sum(weight * bytes), 0)::DOUBLE AS bytes
FROM (FROM owned WHERE time_ns <= end_ns UNION ALL BY NAME SELECT side, name, weight AS calls FROM tops)
GROUP BY side, name
