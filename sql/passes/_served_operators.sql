-- The rows of `operator_steps` with their role, on the ranks whose steps are a model's forward passes.
-- Scope: rank
-- Needs: operator_steps
WITH rules AS (FROM kernel_rules),

names AS (SELECT op_type FROM operator_steps),

operators AS (
  SELECT operator_steps.*, category, nature, kernel_role(op_type, op_type, input_shapes, category, nature) AS role
  FROM operator_steps
  JOIN kinds_of('names', 'rules') USING (op_type)
  WHERE rank NOT IN (SELECT rank FROM (SELECT DISTINCT rank, op_type FROM operator_steps) WHERE is_backward_kernel(op_type))
)

SELECT rank, step, op_type, input_shapes, calls, total_ns, category::VARCHAR AS category, nature::VARCHAR AS nature, role::VARCHAR AS role
FROM operators
WINDOW own AS (PARTITION BY rank)
QUALIFY NOT bool_or(role = 'optimizer') OVER own AND (
  bool_or(role = 'attention' AND (reads_a_cache(op_type) OR rank IN (SELECT rank FROM inferred_steps))) OVER own
  OR rank IN (SELECT rank FROM inferred_steps WHERE span IS NOT NULL)
)
