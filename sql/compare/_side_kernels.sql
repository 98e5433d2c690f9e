-- Both sides' kernels in the steps compared, each with where it came from.
-- Scope: pair
WITH kernels AS (
  SELECT 'base' AS side, * FROM base.kernels LEFT JOIN base.kernel_origins USING (run, rank, kernel_id)
  UNION ALL
  SELECT 'new', * FROM new.kernels LEFT JOIN new.kernel_origins USING (run, rank, kernel_id)
)

SELECT
  side::VARCHAR AS side,
  rank,
  step,
  weight,
  is_communication,
  coalesce(op_type, name)::VARCHAR AS op_type,
  core,
  input_shapes,
  kernel_category(operator, is_backward, concat_ws(' ', name, op_type), core)::VARCHAR AS category,
  operator,
  operator_ns,
  is_backward,
  module,
  launch_thread,
  launch_ns,
  duration_ns
FROM (SELECT * REPLACE (coalesce(step, -1) AS step) FROM kernels)
JOIN _side_steps USING (side, rank, step)
