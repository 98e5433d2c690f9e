-- A pool that reserves more in step after step, without using more.
-- Scope: rank
-- Needs: _pool_faults
-- Feeds: claims
SELECT rank, pool::VARCHAR AS subject, 'memory'::VARCHAR AS budget, true::BOOLEAN AS is_always, message_key, action_key, message_args
FROM _pool_faults
WHERE kind = 'fragmentation'
