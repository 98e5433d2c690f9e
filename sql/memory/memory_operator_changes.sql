-- Operators that allocate or keep another amount of memory in two runs or steps.
-- Scope: pair
WITH totals AS (
  SELECT
    rank, pool, operator,
    count(*) FILTER (side = 'base') AS base_blocks,
    count(*) FILTER (side = 'new') AS new_blocks,
    sum(if(side = 'base', bytes, 0)) AS base_bytes,
    sum(if(side = 'new', bytes, 0)) AS new_bytes,
    sum(if(side = 'new', bytes, -bytes) * is_kept::INTEGER) AS kept
  FROM _side_blocks
  WHERE rank IN (SELECT rank FROM _side_blocks GROUP BY rank HAVING count(DISTINCT side) = 2)
  GROUP BY ALL
)

SELECT
  rank,  -- Rank in the new run.
  pool::VARCHAR AS pool,  -- The pool, as in `memory_levels`.
  operator::VARCHAR AS operator,  -- NULL for what was allocated outside any.
  base_blocks::BIGINT AS base_blocks,  -- Its allocations in the base.
  new_blocks::BIGINT AS new_blocks,  -- In the new run.
  base_bytes::BIGINT AS base_bytes,  -- Their size in the base.
  new_bytes::BIGINT AS new_bytes,  -- In the new run.
  (new_bytes - base_bytes)::BIGINT AS change_bytes,  -- New less base.
  kept::BIGINT AS kept_change_bytes  -- The same, of what is still live at the end.
FROM totals
WHERE new_bytes != base_bytes OR kept != 0
ORDER BY abs(kept) DESC, abs(new_bytes - base_bytes) DESC, rank, pool, operator
