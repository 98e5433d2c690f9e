-- Recurring chains of vector kernels over one shape. Fused, a chain still reads and writes once: its ends are not claimed.
-- Needs: _kernel_groups
-- Feeds: claims
SELECT
  rank, chain::VARCHAR AS subject, budget, pool, calls, total_ns, total_ns::BIGINT AS saved_ns, calls::BIGINT AS saved_calls,
  'advice_fusible' AS message_key, 'fix_fusible'::VARCHAR AS action_key
FROM _kernel_groups
WHERE chain IS NOT NULL
QUALIFY sum(calls) OVER (PARTITION BY rank, chain) > getvariable('advice_fusible_calls')
