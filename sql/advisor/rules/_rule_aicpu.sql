-- Kernels that fall back on the AI CPU.
-- Needs: _kernel_groups
-- Feeds: claims
SELECT
  rank, op_type::VARCHAR AS subject, budget, pool, calls, total_ns, total_ns::BIGINT AS saved_ns,
  (total_ns >= 1000 * getvariable('advice_kernel_us') * calls)::BOOLEAN AS is_always, 'advice_aicpu' AS message_key,
  CASE
    WHEN contains(input_types, 'DOUBLE') THEN 'fix_aicpu_double'
    WHEN regexp_matches(op_type, '^(Index|IndexPut(V2)?|NonZero)$') THEN 'fix_aicpu_index'
    ELSE 'fix_aicpu'
  END::VARCHAR AS action_key
FROM _kernel_groups
JOIN kernel_kinds USING (op_type)
-- The AI CPU also drives collectives, and that is by design.
WHERE core = 'AI_CPU' AND nature <> 'meeting'
