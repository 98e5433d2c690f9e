-- Blocks that were allocated in a step and still live when the next step ended. Empty without whole steps.
-- Scope: rank
-- Needs: memory_steps, memory_lifetimes
--
-- The first step of a capture is left out, as it makes what training keeps. So is what the driver gave a growing
-- pool. A profile can miss a release, so there the pool must also have grown.
WITH deadlines AS (
  SELECT rank, process, step, lead(ended_at) OVER in_order AS deadline, max(ended_at) OVER (PARTITION BY rank, process) AS last_end
  FROM _memory_step_ends
  WINDOW in_order AS (PARTITION BY rank, process ORDER BY step)
  QUALIFY row_number() OVER in_order > 1 AND deadline IS NOT NULL
),

outliving AS (
  SELECT blocks.*, last_end, sum(bytes) OVER (PARTITION BY blocks.rank, blocks.process, device, pool, blocks.step) AS of_step
  FROM memory_lifetimes AS blocks
  JOIN deadlines ON deadlines.rank = blocks.rank AND deadlines.step = blocks.step AND deadlines.process IS NOT DISTINCT FROM blocks.process
  WHERE released_at IS NULL OR released_at > deadline
)

SELECT
  rank,
  process,
  device,
  pool,
  step,
  event_id,
  bytes,
  address,
  operator,
  owner,
  stack,
  allocated_ns,
  (released_at IS NULL OR released_at > last_end)::BOOLEAN AS is_kept  -- Still live when the last whole step ended.
FROM outliving AS leak
WHERE CASE
  WHEN pool = 'HAL' THEN of_step > (
    SELECT coalesce(sum(reserved_growth_bytes), 0) FROM memory_steps AS pools
    WHERE pools.rank = leak.rank AND pools.process = leak.process AND pools.device = leak.device AND pools.step = leak.step
  )
  WHEN process IS NULL THEN (
    SELECT sum(growth_bytes) FROM memory_steps AS pools
    WHERE pools.rank = leak.rank AND pools.pool = leak.pool AND pools.step IN (leak.step, leak.step + 1)
  ) > 0
  ELSE true
END
ORDER BY rank, allocated_at
