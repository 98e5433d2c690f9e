-- Each pool's use in each step in which it changed, and its growth from the step before.
-- Scope: rank
-- Needs: memory_levels
WITH moves AS (
  SELECT
    *,
    coalesce(lag(allocated_bytes) OVER in_order, allocated_bytes - change_bytes) AS before,
    lag(reserved_bytes) OVER in_order AS reserved_before
  FROM memory_levels
  WINDOW in_order AS (PARTITION BY rank, process, device, pool ORDER BY position, allocated_bytes)
),

of_steps AS (
  SELECT
    rank, process, device, pool, step,
    first(before ORDER BY position, allocated_bytes) AS at_start,
    last(allocated_bytes ORDER BY position, allocated_bytes) AS at_end,
    max(greatest(before, allocated_bytes)) AS peak,
    max(reserved_bytes) AS reserved,
    arg_max(reserved_bytes, position) - first(reserved_before ORDER BY position, allocated_bytes) AS reserved_growth
  FROM moves WHERE step IS NOT NULL GROUP BY ALL
)

SELECT
  rank,
  process,
  device,
  pool,
  step,
  at_start::BIGINT AS start_bytes,  -- In use when the step began; NULL if that was not recorded.
  at_end::BIGINT AS end_bytes,  -- In use when it ended, or when the capture did.
  (at_end - at_start)::BIGINT AS growth_bytes,  -- The difference.
  peak::BIGINT AS peak_bytes,  -- The most in use during it.
  reserved::BIGINT AS peak_reserved_bytes,  -- The most reserved during it.
  reserved_growth::BIGINT AS reserved_growth_bytes  -- How much the reservation grew.
FROM of_steps
ORDER BY rank, process, device, pool, step
