-- The first call whose inputs agree between two msProbe dumps and whose output does not. Empty if only rounding differs.
-- Scope: pair
--
-- It is also empty where the difference may have come from a part of either dump that is missing.
WITH arguments AS (
  SELECT rank, step, position, string_agg(format('{}: {} -> {}', slot, base_value, value), ', ' ORDER BY slot) AS changed
  FROM tensor_differences WHERE value != base_value AND role = 'input' GROUP BY ALL
)

SELECT
  rank,  -- Rank in the new run.
  step,  -- Training step in the new run.
  origin.name::VARCHAR AS name,  -- The call.
  origin.module::VARCHAR AS module,  -- Path of the module that it is or runs in; NULL at level L1.
  slot::VARCHAR AS slot,  -- The tensor within the call.
  cause::VARCHAR AS cause,  -- output or communication if the call made the difference; input or parameter if it came from code that was not dumped.
  scaled_error::DOUBLE AS scaled_error,  -- How far off the tensor is; infinite for another shape or a new NaN.
  base_norm::DOUBLE AS base_norm,  -- Its L2 norm in the base.
  norm::DOUBLE AS norm,  -- In the new run.
  changed::VARCHAR AS changed_arguments,  -- Scalar arguments of the call that differ.
  source::VARCHAR AS source,  -- File and line.
  code::VARCHAR AS code  -- The text of that line.
FROM (FROM _divergence_signs WHERE is_origin) AS origin
JOIN tensor_differences USING (rank, step, position)
LEFT JOIN arguments USING (rank, step, position)
WHERE role = if(cause = 'communication', 'output', cause)
QUALIFY row_number() OVER (PARTITION BY rank ORDER BY scaled_error DESC NULLS LAST, slot) = 1
ORDER BY rank
