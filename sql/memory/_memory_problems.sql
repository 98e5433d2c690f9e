-- Where msMemScope's events do not add up.
-- Scope: rank
-- Needs: _block_events
-- Feeds: noticed_problems
WITH counts AS (
  SELECT
    rank, pool,
    pool_allocated_bytes - lag(pool_allocated_bytes) OVER (PARTITION BY rank, process, device, pool ORDER BY position)
      != if(is_free, -bytes, bytes) AND pool_reserved_bytes IS NOT NULL AS is_off
  FROM _block_events
),

noticed(rank, message_key, message_args) AS (
  SELECT rank, 'memory_frees_unmatched', json_object('count', count(*)) FROM _block_events WHERE block IS NULL GROUP BY rank
  UNION ALL
  SELECT rank, 'memory_used_disagrees', json_object('count', count(*), 'pool', pool) FROM counts WHERE is_off GROUP BY rank, pool
)

SELECT rank, message_key, message_args FROM noticed
