-- The blocks that each side of a comparison allocated, and whether it still held them at its end.
-- Scope: pair
SELECT
  pools.side,
  new_rank::BIGINT AS rank,
  pools.pool,
  step,
  event_id::BIGINT AS event_id,
  bytes::BIGINT AS bytes,
  operator::VARCHAR AS operator,
  owner::VARCHAR AS owner,
  stack::VARCHAR AS stack,
  allocated_at::BIGINT AS allocated_at,
  (released_at IS NULL OR released_at > last_at)::BOOLEAN AS is_kept
FROM pair.memory_lifetimes AS blocks
JOIN _side_pools AS pools ON pools.side = blocks.side AND pools.rank = blocks.rank AND pools.pool = blocks.pool
  AND pools.process IS NOT DISTINCT FROM blocks.process AND pools.device IS NOT DISTINCT FROM blocks.device
WHERE allocated_at IS NOT NULL
