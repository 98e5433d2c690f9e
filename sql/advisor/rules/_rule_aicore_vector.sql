-- Vector kernels that only move data, or keep no pipe busy.
-- Needs: _pipe_claims
-- Feeds: claims
SELECT
  rank, subject, budget, pool, calls, total_ns, saved_ns, message_key, message_args,
  if(is_bound AND pipe <> 'scalar', 'fix_memory_bound', 'fix_unbound')::VARCHAR AS action_key
FROM _pipe_claims
WHERE family = 'vector'
