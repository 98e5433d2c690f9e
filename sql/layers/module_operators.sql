-- Device time and FLOPs by layer and framework operator. A layer's rows leave out the layers inside it: safe to sum.
-- Scope: rank
-- Grain: rank, step, module, is_backward, operator
-- Needs: module_calls, kernel_origins
WITH shapes AS (
  SELECT op_type, input_shapes, input_formats, output_shapes, max(flops) AS flops
  FROM operator_work
  WHERE flops IS NOT NULL
  GROUP BY ALL
)

SELECT
  rank,
  step,
  module,
  is_backward,
  operator,
  count(DISTINCT operator_ns) AS calls,  -- Calls of the operator that launched something.
  count(*)::BIGINT AS kernel_count,  -- Kernels and communication operators that they launched.
  list_sort(list(DISTINCT coalesce(kernels.op_type, name)))::VARCHAR[] AS op_types,  -- Their types.
  sum(duration_ns) AS total_ns,
  sum(if(is_communication, duration_ns, 0))::BIGINT AS communication_ns,  -- The part in communication, waiting included.
  sum(flops)::DOUBLE AS flops  -- Of all its kernels whose FLOPs are known.
FROM kernel_origins
JOIN kernels USING (rank, kernel_id)
LEFT JOIN shapes ON shapes.op_type = kernels.op_type AND shapes.input_shapes = kernels.input_shapes
  AND shapes.output_shapes = kernels.output_shapes AND shapes.input_formats IS NOT DISTINCT FROM kernels.input_formats
GROUP BY rank, step, module, is_backward, operator
ORDER BY rank, step, min(start_ns)
