-- A pool whose use grows. It is grave if it does so step after step.
-- Scope: rank
-- Needs: _pool_faults
-- Feeds: claims
SELECT rank, pool::VARCHAR AS subject, 'memory'::VARCHAR AS budget, true::BOOLEAN AS is_always, is_grave, message_key, action_key, message_args
FROM _pool_faults
WHERE kind = 'leak'
