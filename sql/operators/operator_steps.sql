-- Compute time by rank, step, operator type and shape. The other operator tables add these rows up.
-- Scope: rank
-- Grain: rank, step, op_type, is_name, input_shapes, input_types
-- Needs: kernels
SELECT
  rank,
  step,
  coalesce(op_type, name)::VARCHAR AS op_type,  -- Operator type, or the kernel's name where none was recorded.
  (op_type IS NULL)::BOOLEAN AS is_name,  -- No type was recorded, as at level 0, so `op_type` holds the kernel's name.
  input_shapes,  -- NULL where shapes were not recorded; such kernels need not be alike.
  input_types,
  count(*) AS calls,
  sum(duration_ns) AS total_ns,
  min(duration_ns) AS min_ns,
  max(duration_ns) AS max_ns
FROM kernels
WHERE NOT is_communication
GROUP BY ALL
