-- Blocks that were held without being used: allocated early, released late, or idle between two uses. It needs ACCESS events.
-- Scope: rank
-- Needs: memory_events
--
-- As in msMemScope, holding a block costs something only if another operator meanwhile frees memory that it could have
-- had, or allocates memory that it could have given.
WITH accesses AS (
  FROM memory_events WHERE event = 'ACCESS'
),

blocks AS (
  SELECT
    made.rank, made.process, made.device, made.pool, made.block, made.bytes, made.operator, event_id, allocation_id, address,
    coalesce(python_stack, c_stack) AS stack,
    made.operator_number AS made_in, made.time_ns AS made_ns,
    freed.operator_number AS freed_in, freed.time_ns AS freed_ns, freed.position AS freed_at
  FROM (FROM _block_events WHERE NOT is_free AND pool IN ('PTA', 'ATB') AND rank IN (SELECT rank FROM accesses)) AS made
  JOIN memory_events USING (rank, position)
  LEFT JOIN (FROM _block_events WHERE is_free) AS freed USING (rank, block)
),

uses AS (
  SELECT blocks.*, accesses.operator_number AS used_in, accesses.time_ns AS used_ns, accesses.position
  FROM (SELECT *, coalesce(allocation_id::VARCHAR, address) AS key FROM accesses) AS accesses
  ASOF JOIN (SELECT *, coalesce(allocation_id::VARCHAR, address) AS key FROM blocks) AS blocks
    ON blocks.rank = accesses.rank AND blocks.process = accesses.process AND blocks.key = accesses.key AND accesses.position > block
  WHERE freed_at IS NULL OR accesses.position < freed_at
),

gaps AS (
  SELECT *, 'allocated_early' AS kind, made_in AS since, used_in AS until, used_ns - made_ns AS idle_ns
  FROM uses WHERE used_in != made_in QUALIFY position = min(position) OVER (PARTITION BY rank, block)
  UNION ALL
  SELECT *, 'released_late', used_in, freed_in, freed_ns - used_ns
  FROM uses WHERE freed_in IS NOT NULL QUALIFY position = max(position) OVER (PARTITION BY rank, block)
  UNION ALL
  SELECT *, 'idle', lag(used_in) OVER in_order AS since, used_in, used_ns - lag(used_ns) OVER in_order
  FROM uses WINDOW in_order AS (PARTITION BY rank, block ORDER BY position)
  QUALIFY used_in - since > getvariable('idle_operators')
),

rivals AS (
  SELECT DISTINCT rank, process, if(is_free, 'allocated_early', 'released_late') AS kind, operator_number AS number
  FROM _block_events WHERE pool IN ('PTA', 'ATB') AND rank IN (SELECT rank FROM accesses)
)

SELECT
  gaps.rank,
  gaps.process,
  device,
  pool::VARCHAR AS pool,  -- PTA or ATB.
  event_id::BIGINT AS event_id,  -- msMemScope's ID of the allocation.
  gaps.kind::VARCHAR AS kind,  -- allocated_early, released_late or idle.
  bytes::BIGINT AS bytes,  -- Size.
  (until - since - 1)::BIGINT AS operators,  -- Operators that ran meanwhile.
  idle_ns::BIGINT AS idle_ns,  -- How long it lay unused.
  operator::VARCHAR AS operator,  -- The operator that allocated it.
  stack::VARCHAR AS stack  -- Where it was allocated.
FROM gaps
ASOF LEFT JOIN rivals ON rivals.rank = gaps.rank AND rivals.process = gaps.process AND rivals.kind = gaps.kind AND since < number
WHERE gaps.kind = 'idle' OR number < until
ORDER BY gaps.rank, block, since
