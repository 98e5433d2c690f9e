-- Allocations and frees of msMemScope, each with the block that it belongs to.
-- Scope: rank
-- Needs: memory_events
--
-- Addresses are reused, so a free belongs to the last allocation under its id, or else at its address. A free may name
-- no device. One without an allocation has no block: tracing began late.
WITH paired AS (
  SELECT
    rank, process, position, event, type, step, time_ns, device, is_host, bytes, operator, operator_number,
    pool_allocated_bytes, pool_reserved_bytes,
    lag(if(event = 'MALLOC', {'position': position, 'device': device, 'is_host': is_host, 'bytes': bytes}, NULL)) OVER (
      PARTITION BY rank, process, type, allocation_id, if(allocation_id IS NULL, address, NULL) ORDER BY position
    ) AS before,
    if(event = 'FREE', before, NULL) AS freed
  FROM memory_events
  WHERE event IN ('MALLOC', 'FREE')
)

SELECT
  rank,
  process,
  if(freed IS NULL, device, freed.device)::BIGINT AS device,
  (type || if(coalesce(freed.is_host, is_host) AND type NOT LIKE 'HOST%', ' (host)', ''))::VARCHAR AS pool,
  position,
  step,
  time_ns,
  (event = 'FREE')::BOOLEAN AS is_free,
  if(event = 'MALLOC', position, freed.position)::BIGINT AS block,
  coalesce(freed.bytes, bytes)::BIGINT AS bytes,
  operator,
  operator_number,
  pool_allocated_bytes,
  pool_reserved_bytes
FROM paired
