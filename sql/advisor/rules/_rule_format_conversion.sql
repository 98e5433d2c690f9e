-- Kernels that only change a tensor's layout or type.
-- Needs: _kernel_groups
-- Feeds: claims
SELECT
  rank, coalesce(nullif(regexp_extract(op_type, '(TransData|Transpose|Cast)\w*$', 1), ''), op_type)::VARCHAR AS subject,
  budget, pool, calls, total_ns, total_ns::BIGINT AS saved_ns, calls::BIGINT AS saved_calls,
  'advice_conversion' AS message_key,
  CASE WHEN contains(op_type, 'TransData') THEN 'fix_transdata' WHEN contains(op_type, 'Cast') THEN 'fix_cast' ELSE 'fix_transpose' END::VARCHAR AS action_key
FROM _kernel_groups
JOIN kernel_kinds USING (op_type)
WHERE category = 'conversion'
