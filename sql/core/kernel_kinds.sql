-- The kind of each operator type of the run, by the first rule of `kernel_rules` whose pattern is found in it.
-- Grain: op_type
-- Needs: operator_steps
-- Audit: known_nature: nature IN ('dense', 'attention', 'expert', 'meeting')
WITH names AS (
  SELECT op_type FROM operator_steps UNION SELECT operator FROM kernel_origins WHERE operator IS NOT NULL
),

rules AS (FROM kernel_rules)

SELECT
  op_type::VARCHAR AS op_type,  -- As in `operator_steps`; or a framework operator that launched kernels.
  category::VARCHAR AS category,  -- The work that it does, such as matmul or attention; NULL where no rule says.
  -- Beside its shapes and the device, what decides its time.
  nature::VARCHAR AS nature,  -- dense (nothing else), attention (the lengths packed into it), expert (the tokens routed to it) or meeting (other ranks).
  is_backward_kernel(op_type)::BOOLEAN AS is_backward  -- Its name marks it as part of the backward pass.
FROM kinds_of('names', 'rules')
ORDER BY op_type
