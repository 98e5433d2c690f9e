-- Each tensor and scalar of two msProbe dumps compared: msProbe's own metrics, and an error that rounding cannot inflate.
-- Scope: pair
--
-- msProbe divides each statistic's change by that statistic, so a mean near 0 looks wrong at any rounding. Here the
-- extremes are measured against the tensor's largest magnitude, and the mean against its root mean square. An output
-- that has all but cancelled, such as the gradient of a key's bias, is measured against what it was made from.
-- What is left of such a sum scatters around 0, by about as much in any run but not in step. A small tensor that has one
-- sign, is far larger in one run, or has all its figures changed by one factor is a signal, and is measured against itself.
WITH sized AS (
  SELECT
    *,
    list_max(list_filter([abs(max), abs(min), abs(base_max), abs(base_min), base_magnitude], lambda x: isfinite(x))) AS magnitude,
    coalesce(dtype, base_dtype) LIKE '%float%' AS is_float,
    greatest(
      getvariable('float32_tolerance'),
      CASE
        WHEN regexp_matches(concat(dtype, base_dtype), 'bfloat16|float8') THEN getvariable('bfloat16_tolerance')
        WHEN contains(concat(dtype, base_dtype), 'float16') THEN getvariable('float16_tolerance')
      END
    ) AS own_tolerance,
    abs((norm - base_norm) / nullif(base_norm, 0)) AS norm_error
  FROM _matched_tensors
  LEFT JOIN (FROM _element_errors) AS elements USING (values_key, base_values_key)
),

in_call AS (
  SELECT
    *,
    max(own_tolerance) OVER call AS call_tolerance,
    coalesce(
      min(nullif(magnitude, 0)) FILTER (is_float AND is_given) OVER call, max(magnitude) FILTER (is_float) OVER call
    ) AS call_magnitude,
    max(norm_error) FILTER (is_given AND isfinite(norm_error)) OVER call AS input_norm_error,
    max(norm_error) FILTER (role = 'output' AND isfinite(norm_error)) OVER call AS output_norm_error,
    min(slot) FILTER (role = 'output') OVER call AS first_output,
    min(one_thousandth_share) FILTER (is_given) OVER call AS input_share,
    min(cosine) FILTER (is_given) OVER call AS input_cosine
  FROM (SELECT *, role != 'output' AND NOT is_placeholder AS is_given FROM sized)
  WINDOW call AS (PARTITION BY rank, step, position)
),

residues AS (
  SELECT
    *,
    list_product(shape) AS elements,
    nullif(norm, 0) / nullif(base_norm, 0) AS factor,
    role = 'output' AND is_float AND magnitude < getvariable('_cancelled_share') * call_magnitude
      AND call_magnitude < getvariable('_mask_magnitude') AS is_tiny,
    -- A few elements of rounding have one sign, or any ratio, by chance.
    (elements >= 16 AND (min > 0 OR max < 0 OR base_min > 0 OR base_max < 0))
      OR (elements >= 16 AND greatest(factor, 1 / factor) > getvariable('_cancelled_spread'))
      OR (elements >= 4 AND abs(max / nullif(base_max, 0) - factor) + abs(min / nullif(base_min, 0) - factor) < 0.05 * abs(factor - 1))
      OR (elements >= 16 AND cosine > 0.99) AS is_signal
  FROM in_call
),

judged AS (
  SELECT
    *,
    if(is_tiny AND is_signal IS NOT true, call_magnitude, NULL) AS cancelled,
    if(isfinite(greatest(norm, base_norm)), greatest(norm, base_norm) / sqrt(list_product(shape)), magnitude) AS rms,
    CASE
      WHEN is_placeholder OR coalesce(dtype, base_dtype) IS NULL THEN NULL
      WHEN shape IS DISTINCT FROM base_shape THEN 'inf'::DOUBLE
      WHEN has_same_checksum THEN 0
      -- Whole numbers are never rounded, and a checksum alone cannot tell rounding from a fault.
      WHEN NOT has_same_checksum AND (NOT is_float OR max IS NULL OR getvariable('float32_tolerance') = 0) AND dtype = base_dtype
        THEN 'inf'::DOUBLE
      ELSE greatest(
        scaled_gap(max, base_max, coalesce(cancelled, magnitude)),
        scaled_gap(min, base_min, coalesce(cancelled, magnitude)),
        scaled_gap(mean, base_mean, coalesce(cancelled, rms)),
        scaled_gap(norm, base_norm, cancelled * sqrt(list_product(shape))),
        scaled_gap(max_absolute_error, 0, coalesce(cancelled, magnitude))
      )
    END AS scaled_error,
    CASE
      WHEN is_placeholder THEN 'pass'
      WHEN NOT isfinite(max + min) AND isfinite(base_max + base_min) THEN 'error'
      WHEN (dtype, shape, value) IS DISTINCT FROM (base_dtype, base_shape, base_value) THEN 'error'
      WHEN NOT has_same_checksum OR NOT has_same_requires_grad THEN 'error'
      WHEN role != 'output' OR has_same_checksum THEN 'pass'
      WHEN cosine IS NOT NULL THEN CASE
        WHEN input_share > 0.9 AND one_thousandth_share < 0.1 THEN 'error'
        WHEN input_cosine > 0.9 AND input_cosine - cosine > 0.1 THEN 'warning'
        ELSE 'pass'
      END
      WHEN isnan(norm_error) THEN 'pass'
      WHEN input_norm_error < 0.1 AND norm_error > 0.5 THEN 'error'
      -- A call's first output is marked for its worst.
      WHEN slot = first_output AND output_norm_error > if(input_norm_error = 0, 0.1, 10 * input_norm_error) THEN 'warning'
      ELSE 'pass'
    END AS result
  FROM residues
)

SELECT
  rank,  -- Rank in the new run.
  step,  -- Training step in the new run.
  position::BIGINT AS position,  -- Order of the call within the rank's step.
  name::VARCHAR AS name,  -- The call in the new run.
  slot::VARCHAR AS slot,  -- The tensor within the call.
  (name || '.' || slot)::VARCHAR AS tensor,  -- Both together, as msProbe names its rows.
  base_name::VARCHAR AS base_name,  -- The call in the base.
  module::VARCHAR AS module,  -- Path of the module that the call is or runs in.
  role::VARCHAR AS role,  -- input, parameter or output.
  dtype::VARCHAR AS dtype,  -- Element type; NULL for a scalar.
  base_dtype::VARCHAR AS base_dtype,  -- The same in the base.
  shape::VARCHAR AS shape,  -- Size of each dimension.
  base_shape::VARCHAR AS base_shape,  -- The same in the base.
  value::VARCHAR AS value,  -- Of a scalar, its value.
  base_value::VARCHAR AS base_value,  -- The same in the base.
  norm::DOUBLE AS norm,  -- L2 norm.
  base_norm::DOUBLE AS base_norm,  -- The same in the base.
  (max - base_max)::DOUBLE AS max_diff,  -- New less base; msProbe's Max diff.
  (min - base_min)::DOUBLE AS min_diff,  -- Its Min diff.
  (mean - base_mean)::DOUBLE AS mean_diff,  -- Its Mean diff.
  (norm - base_norm)::DOUBLE AS norm_diff,  -- Its L2norm diff.
  abs((max - base_max) / nullif(base_max, 0))::DOUBLE AS max_diff_share,  -- As a share of the base; its MaxRelativeErr of statistics.
  abs((min - base_min) / nullif(base_min, 0))::DOUBLE AS min_diff_share,  -- Its MinRelativeErr.
  abs((mean - base_mean) / nullif(base_mean, 0))::DOUBLE AS mean_diff_share,  -- Its MeanRelativeErr.
  norm_error::DOUBLE AS norm_diff_share,  -- Its NormRelativeErr.
  cosine::DOUBLE AS cosine,  -- Its Cosine. This and the next five are NULL without whole tensors.
  euclidean_distance::DOUBLE AS euclidean_distance,  -- Its EucDist.
  max_absolute_error::DOUBLE AS max_absolute_error,  -- Its MaxAbsErr.
  max_relative_error::DOUBLE AS max_relative_error,  -- Its MaxRelativeErr of elements.
  one_thousandth_share::DOUBLE AS one_thousandth_share,  -- Share of elements with a relative error below 0.001.
  five_thousandths_share::DOUBLE AS five_thousandths_share,  -- Below 0.005.
  has_same_checksum::BOOLEAN AS has_same_checksum,  -- NULL without checksums.
  result::VARCHAR AS result,  -- pass, warning or error, by msProbe's rules.
  scaled_error::DOUBLE AS scaled_error,  -- The largest scaled change; infinite for another shape or a new NaN; NULL if not judged.
  if(is_float, call_tolerance, 0)::DOUBLE AS tolerance,  -- Up to this, it is rounding: that of the call's coarsest type.
  (scaled_error > if(is_float, call_tolerance, 0))::BOOLEAN AS differs  -- By more than rounding.
FROM judged
ORDER BY step, rank, position, role = 'output', slot
