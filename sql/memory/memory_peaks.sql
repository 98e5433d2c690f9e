-- Each pool's peak, what it reserved without using, and what it held at the end.
-- Scope: rank
-- Needs: memory_levels
WITH pools AS (
  SELECT
    rank, process, device, pool,
    arg_min(levels, (-coalesce(allocated_bytes, reserved_bytes), position)) AS peak,
    max(reserved_bytes) AS peak_reserved,
    arg_max(allocated_bytes, position) AS at_end
  FROM memory_levels AS levels
  GROUP BY ALL
  HAVING max(greatest(allocated_bytes, reserved_bytes)) > 0
),

live AS (
  SELECT rank, process, device, pool, count(*) FILTER (released_at IS NULL) AS blocks FROM memory_lifetimes GROUP BY ALL
)

SELECT
  pools.rank,
  pools.process,
  pools.device,
  pools.pool,
  peak.allocated_bytes::BIGINT AS peak_bytes,  -- The most in use at once.
  peak_reserved::BIGINT AS peak_reserved_bytes,  -- The most reserved at once.
  peak.step::BIGINT AS peak_step,  -- The step in which use first peaked.
  peak.time_ns::BIGINT AS peak_ns,  -- When it did.
  peak.position::BIGINT AS peak_at,  -- The same on the scale of `memory_levels.position`.
  (1 - peak.allocated_bytes / nullif(peak_reserved, 0))::DOUBLE AS fragmentation,  -- Share of the peak reservation that even the peak did not use.
  at_end::BIGINT AS end_bytes,  -- In use at the end. Weights are among it: it is no leak.
  blocks::BIGINT AS end_blocks  -- Blocks that were seen allocated and never released.
FROM pools
LEFT JOIN live ON (live.rank, live.process, live.device, live.pool) IS NOT DISTINCT FROM (pools.rank, pools.process, pools.device, pools.pool)
ORDER BY ALL
