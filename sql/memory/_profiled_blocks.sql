-- The profiler's blocks, each with its pool.
-- Scope: rank
-- Needs: memory_blocks
--
-- With TASK_QUEUE_ENABLE=2, operators' workspaces come from a pool of their own. Nothing marks such a block but the
-- totals beside it, which are that pool's.
WITH workspace_levels AS (
  SELECT rank, allocated_bytes AS pool_allocated_bytes, reserved_bytes AS pool_reserved_bytes, true AS is_workspace
  FROM memory_samples
  WHERE NOT is_module
  GROUP BY ALL
  HAVING bool_and(component = 'WORKSPACE')
)

SELECT
  rank,
  CASE WHEN is_workspace THEN 'WORKSPACE' WHEN name LIKE 'cann::%' THEN 'GE' ELSE coalesce(framework_pool, 'PTA') END::VARCHAR AS pool,
  name::VARCHAR AS name,
  abs(bytes)::BIGINT AS bytes,
  allocated_ns,
  released_ns,
  pool_allocated_bytes,
  pool_reserved_bytes
FROM memory_blocks
LEFT JOIN rank_facts USING (rank)
LEFT JOIN workspace_levels USING (rank, pool_allocated_bytes, pool_reserved_bytes)
