-- Kernels that only change a tensor's layout or type.
-- Needs: _kernel_groups
-- Feeds: claims
--
-- A product's second operand is taken for its weight. In NZ it was either stored so, or is the output of a TransData.
WITH tiled_weights AS (
  SELECT
    bool_or(split_part(input_shapes, ';', 2) IN (SELECT output_shapes FROM operator_work WHERE op_type = 'TransData')) AS are_converted
  FROM operator_work
  WHERE flops IS NOT NULL AND split_part(input_formats, ';', 2) LIKE '%NZ%'
)

SELECT
  rank, coalesce(nullif(regexp_extract(op_type, '(TransData|Transpose|Cast)\w*$', 1), ''), op_type)::VARCHAR AS subject,
  budget, pool, calls, total_ns, total_ns::BIGINT AS saved_ns, calls::BIGINT AS saved_calls,
  'advice_conversion' AS message_key,
  CASE
    WHEN contains(op_type, 'TransData') THEN
      CASE are_converted WHEN true THEN 'fix_transdata_weights' WHEN false THEN 'fix_transdata_activations' ELSE 'fix_transdata' END
    WHEN contains(op_type, 'Cast') THEN 'fix_cast'
    ELSE 'fix_transpose'
  END::VARCHAR AS action_key
FROM _kernel_groups
JOIN kernel_kinds USING (op_type)
CROSS JOIN tiled_weights
WHERE category = 'conversion'
