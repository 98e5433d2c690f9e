-- The first call whose inputs agree between two msProbe dumps and whose output does not. Empty if only rounding differs.
-- Scope: pair
--
-- Rounding errors grow from call to call, and may creep past any tolerance. So a suspect must also be 4 times as far
-- off as anything before it on its rank. Statistics cannot see elements change places, but a checksum can: if that is
-- all that differs, and the very next change is a suspect, the search starts there.
WITH calls AS (
  SELECT
    rank, step, position,
    max(scaled_error) AS error,
    max(scaled_error) FILTER (role != 'output') AS given_error,
    max(scaled_error) FILTER (differs AND role = 'input') AS input_error,
    max(scaled_error) FILTER (differs AND role = 'parameter') AS parameter_error,
    max(scaled_error) FILTER (differs AND role = 'output') AS output_error,
    bool_or(NOT has_same_checksum AND role = 'output' AND scaled_error IS NOT NULL) AS has_other_bytes,
    bool_or((max_diff != 0 OR min_diff != 0 OR differs) AND scaled_error > 0) AS has_other_extremes
  FROM tensor_differences
  GROUP BY ALL
),

jumps AS (
  SELECT
    *,
    4 * coalesce(max(error) OVER earlier, 0) AS noise,
    (input_error > noise) IS true AS has_bad_input,
    (parameter_error > noise) IS true AS has_bad_parameter,
    has_bad_input OR has_bad_parameter OR (output_error > greatest(noise, 4 * given_error)) IS true AS is_jump,
    has_other_bytes AND bool_or(has_other_bytes OR error > 0) OVER earlier IS NOT true AS is_first_unequal
  FROM calls
  WINDOW earlier AS (PARTITION BY rank ORDER BY step, position ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
),

flagged AS (
  SELECT
    dumped.*,
    has_bad_input, has_bad_parameter,
    output_error IS NOT NULL AS has_bad_output,
    is_jump OR (is_first_unequal AND rank IN (
      SELECT rank FROM jumps WHERE has_other_extremes GROUP BY rank HAVING first(is_jump ORDER BY step, position)
    )) AS is_suspect
  FROM new.probe_calls AS dumped
  LEFT JOIN jumps USING (rank, step, position)
),

arguments AS (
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
FROM earliest_suspects('flagged') AS origin
JOIN tensor_differences USING (rank, step, position)
LEFT JOIN arguments USING (rank, step, position)
WHERE role = if(cause = 'communication', 'output', cause)
QUALIFY row_number() OVER (PARTITION BY rank ORDER BY scaled_error DESC NULLS LAST, slot) = 1
ORDER BY rank
