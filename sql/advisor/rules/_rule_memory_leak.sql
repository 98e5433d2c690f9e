-- A pool that keeps blocks of later steps. It is grave if it does so step after step.
-- Scope: rank
-- Needs: _pool_leaks
-- Feeds: claims
SELECT
  rank, pool::VARCHAR AS subject, 'memory'::VARCHAR AS budget, true::BOOLEAN AS is_always, (steps > 1)::BOOLEAN AS is_grave,
  'memory_leak' AS message_key, 'fix_memory_leak'::VARCHAR AS action_key, message_args
FROM _pool_leaks
