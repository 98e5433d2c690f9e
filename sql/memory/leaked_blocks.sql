-- Blocks that the new run or step still holds at its end, beyond those of their size that the base holds.
-- Scope: pair
--
-- Of equal blocks, those from an operator that kept fewer in the base are named first. What the driver gave a pool
-- that grew is that pool's, and is not named again.
WITH kept AS (
  SELECT
    *,
    sum(if(side = 'new', 1, -1)) OVER (PARTITION BY rank, pool, bytes) AS surplus,
    row_number() OVER (PARTITION BY side, rank, pool, bytes, operator ORDER BY allocated_at)
      > count(*) FILTER (side = 'base') OVER (PARTITION BY rank, pool, bytes, operator) AS is_unlike_base
  FROM _side_blocks
  WHERE is_kept AND rank IN (SELECT new_rank FROM _side_pools WHERE side = 'base')
    -- With events missing, a block's release or its counterpart may be among them.
    AND rank NOT IN (SELECT new_rank FROM _side_pools SEMI JOIN comparison_gaps USING (side, rank))
),

surplus AS (
  FROM kept WHERE side = 'new'
  QUALIFY row_number() OVER (PARTITION BY rank, pool, bytes ORDER BY is_unlike_base DESC, allocated_at DESC) <= surplus
),

grown AS (
  SELECT rank, pool FROM memory_changes
  QUALIFY coalesce(new_end_bytes, 0) - coalesce(base_end_bytes, 0) > if(
    pool = 'HAL', greatest(sum(new_reserved_bytes - coalesce(base_reserved_bytes, 0)) OVER (PARTITION BY rank), 0), 0
  )
)

SELECT
  rank,  -- Rank in the new run.
  pool::VARCHAR AS pool,  -- The pool, as in `memory_levels`.
  step,
  event_id::BIGINT AS event_id,  -- msMemScope's ID of the allocation.
  bytes::BIGINT AS bytes,  -- Size.
  operator::VARCHAR AS operator,  -- The operator that allocated it.
  owner::VARCHAR AS owner,  -- msMemScope's labels.
  stack::VARCHAR AS stack  -- Where it was allocated.
FROM surplus SEMI JOIN grown USING (rank, pool)
ORDER BY bytes DESC, rank, allocated_at
