-- The stretch of each pool that a comparison covers.
-- Scope: pair
--
-- Ranks are paired by number, unless each side has just one. Process ids and devices may differ between runs.
WITH pools AS (
  SELECT
    side, rank, process, device, pool,
    max(allocated_bytes) AS peak,
    max(reserved_bytes) AS reserved,
    arg_max(allocated_bytes, position) AS at_end,
    max(position) AS last_at
  FROM pair.memory_levels GROUP BY ALL
)

SELECT
  side::VARCHAR AS side,
  rank,
  if(
    (SELECT max(ranks) FROM (SELECT count(DISTINCT rank) AS ranks FROM pools GROUP BY side)) = 1,
    (SELECT min(rank) FROM pools WHERE side = 'new'),
    rank
  )::BIGINT AS new_rank,
  process::BIGINT AS process,
  device::BIGINT AS device,
  pool::VARCHAR AS pool,
  peak::BIGINT AS peak_bytes,
  reserved::BIGINT AS reserved_bytes,
  at_end::BIGINT AS end_bytes,
  last_at::BIGINT AS last_at
FROM pools
