-- How much each pool held after each of its events. HAL holds the other pools, and APP is the whole process: never add them.
-- Scope: rank
-- Needs: memory_events or memory_samples or memory_blocks
--
-- A pool's own count is used where it gives one, since that includes what was allocated before the capture.
WITH summed AS (
  SELECT
    *,
    CASE WHEN block IS NULL THEN 0 WHEN is_free THEN -bytes ELSE bytes END AS change,
    sum(change) OVER so_far AS traced
  FROM _block_events
  WHERE block IS NOT NULL OR pool_reserved_bytes IS NOT NULL
  WINDOW so_far AS (PARTITION BY rank, process, device, pool ORDER BY position ROWS UNBOUNDED PRECEDING)
),

levels AS (
  SELECT
    rank, process, device, pool, position, step, time_ns,
    traced + coalesce(last_value(if(pool_reserved_bytes IS NULL, NULL, pool_allocated_bytes - traced) IGNORE NULLS) OVER so_far, 0) AS allocated_bytes,
    last_value(pool_reserved_bytes IGNORE NULLS) OVER so_far AS reserved_bytes,
    if(is_free, -bytes, bytes) AS change
  FROM summed
  WINDOW so_far AS (PARTITION BY rank, process, device, pool ORDER BY position ROWS UNBOUNDED PRECEDING)
),

sampled AS (
  SELECT rank, component AS pool, time_ns, allocated_bytes, reserved_bytes
  FROM memory_samples WHERE NOT is_module AND component NOT LIKE '%+%'
),

profiled AS (
  FROM sampled
  UNION ALL
  SELECT rank, pool, allocated_ns, pool_allocated_bytes, pool_reserved_bytes
  FROM _profiled_blocks ANTI JOIN sampled USING (rank, pool)
  WHERE allocated_ns IS NOT NULL AND pool_allocated_bytes IS NOT NULL
),

stepped AS (
  SELECT profiled.*, time_ns AS position, if(time_ns <= end_ns, step, NULL) AS step
  FROM profiled ASOF LEFT JOIN _memory_step_spans AS steps ON steps.rank = profiled.rank AND time_ns >= start_ns
)

SELECT
  rank,
  process::BIGINT AS process,  -- Process id; NULL in a profile.
  device::BIGINT AS device,  -- Device number; NULL for the host's memory, and in a profile.
  pool::VARCHAR AS pool,  -- The pool, as in `memory_lifetimes`.
  position::BIGINT AS position,  -- Orders a process's rows: that of `memory_events`, or in a profile the time.
  step,
  time_ns,
  allocated_bytes::BIGINT AS allocated_bytes,  -- In use; NULL for APP.
  reserved_bytes::BIGINT AS reserved_bytes,  -- Taken from the device; NULL where it is no pool.
  change::BIGINT AS change_bytes  -- What the event added or took; NULL in a profile.
FROM (FROM levels UNION ALL BY NAME FROM stepped)
