-- Vector kernels that only move data, or keep no pipe busy.
-- Needs: _pipe_claims
-- Feeds: claims
SELECT
  rank, subject, budget, pool, calls, total_ns, saved_ns, message_key, message_args,
  CASE WHEN NOT is_bound THEN 'fix_unbound' WHEN pipe = 'scalar' THEN 'fix_scalar' ELSE 'fix_memory_bound' END::VARCHAR AS action_key
FROM _pipe_claims
WHERE family = 'vector'
