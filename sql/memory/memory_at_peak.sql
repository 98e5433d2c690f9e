-- What was live at each pool's peak, by owner and operator. The rows of a pool add up to its peak.
-- Scope: rank
-- Needs: memory_peaks
WITH live AS (
  SELECT peaks.rank, peaks.process, peaks.device, peaks.pool, peak_bytes, owner, operator, count(*) AS blocks, sum(bytes) AS bytes, arg_max(stack, (bytes, allocated_at)) AS stack
  FROM memory_peaks AS peaks
  JOIN memory_lifetimes AS blocks ON blocks.rank = peaks.rank AND blocks.pool = peaks.pool
    AND blocks.process IS NOT DISTINCT FROM peaks.process AND blocks.device IS NOT DISTINCT FROM peaks.device
  WHERE allocated_at <= peak_at AND (released_at IS NULL OR released_at > peak_at)
  GROUP BY ALL
),

untraced AS (
  SELECT rank, process, device, pool, peak_bytes, peak_bytes - sum(bytes) AS bytes
  FROM (FROM live UNION ALL BY NAME SELECT rank, process, device, pool, peak_bytes, 0 AS bytes FROM memory_peaks) AS parts
  GROUP BY rank, process, device, pool, peak_bytes
  HAVING peak_bytes > sum(parts.bytes)
)

SELECT
  rank,
  process,
  device,
  pool,
  owner,
  operator,
  (blocks IS NULL)::BOOLEAN AS is_untraced,  -- The rest of the peak, which was allocated before the capture.
  blocks::BIGINT AS blocks,  -- How many blocks.
  bytes::BIGINT AS bytes,  -- Their size.
  (bytes / nullif(peak_bytes, 0))::DOUBLE AS share,  -- Of the peak.
  stack::VARCHAR AS stack  -- Where the largest was allocated.
FROM (FROM live UNION ALL BY NAME FROM untraced)
ORDER BY rank, process, device, pool, bytes DESC, owner, operator
