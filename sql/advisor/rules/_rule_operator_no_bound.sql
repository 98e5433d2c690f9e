-- Kernels that keep no pipe busy, other than products, attention and vector kernels, which have rules of their own.
-- Needs: _pipe_claims
-- Feeds: claims
SELECT rank, subject, budget, pool, calls, total_ns, saved_ns, message_key, message_args, 'fix_unbound'::VARCHAR AS action_key
FROM _pipe_claims
WHERE family = 'other' AND NOT is_bound
