-- Dumped tensors that hold a NaN, or an infinity that is no mask.
-- Scope: rank
-- Needs: probe_tensors
--
-- A mask is known by its own figures: it holds only 0 and one large negative value, so the sum of its squares is its
-- sum times that value. A call that is given a mask, or such a value as an argument, may give an infinity. Masked
-- scores are handed on through code that is not dumped, so an input may also hold a value that the step has masked
-- with before. Weights and gradients are never masked.
WITH suspects AS (
  SELECT DISTINCT rank, step FROM probe_tensors WHERE NOT isfinite(max) OR NOT isfinite(min)
),

tensors AS (
  SELECT
    probe_tensors.*, is_module,
    direction = 'forward' AND role != 'parameter' AS may_be_masked,
    -- For these, an infinite argument is an order or no bound.
    if(regexp_matches(api, '(?i)norm|dist$|clamp|clip|nan_to_num'), NULL, TRY_CAST(value AS DOUBLE)) AS argument,
    max = 0 AND min <= -getvariable('_mask_magnitude') AND NOT is_placeholder AND (
      NOT isfinite(norm * mean) OR abs(norm * norm / nullif(mean * list_product(shape) * min, 0) - 1) < getvariable('_mask_tolerance')
    ) IS NOT false AS is_mask,
    CASE WHEN is_mask THEN min WHEN role = 'input' AND NOT isnan(argument) AND abs(argument) >= getvariable('_mask_magnitude') THEN argument END AS filler
  FROM probe_tensors
  SEMI JOIN suspects USING (rank, step)
  JOIN probe_calls USING (rank, step, position)
),

fillers AS (
  SELECT rank, step, filler, min(position) AS since
  FROM tensors WHERE may_be_masked AND (filler < 0 OR isinf(filler)) AND (role = 'input' OR is_module) GROUP BY ALL
),

known AS (
  SELECT
    *,
    -- The lowest float16, and the lowest of the wider types.
    (min BETWEEN -65536 AND -65400 OR min < -3e38 OR EXISTS (
      FROM fillers
      WHERE fillers.rank = tensors.rank AND fillers.step = tensors.step AND since <= position
        AND abs(tensors.min / fillers.filler - 1) < getvariable('_mask_tolerance')
    )) AND NOT is_placeholder AS holds_filler,
    EXISTS (
      FROM fillers WHERE fillers.rank = tensors.rank AND fillers.step = tensors.step AND since <= position AND fillers.filler < 0
    ) AS has_masked_low,
    EXISTS (
      FROM fillers WHERE fillers.rank = tensors.rank AND fillers.step = tensors.step AND since <= position AND fillers.filler > 0
    ) AS has_masked_high
  FROM tensors
),

calls AS (
  SELECT
    rank, step, position,
    bool_or(filler < 0 OR holds_filler) FILTER (role = 'input') IS true AS is_given_low,
    bool_or(filler = 'inf'::DOUBLE OR (max = 'inf'::DOUBLE AND NOT is_placeholder)) FILTER (role = 'input') IS true AS is_given_high,
    bool_and(isfinite(max) AND isfinite(min)) FILTER (role = 'output') IS true AS ends_finite
  FROM known
  GROUP BY ALL
),

judged AS (
  SELECT
    *,
    isnan(max) OR isnan(min) AS has_nan,
    may_be_masked AND CASE
      WHEN role = 'input' THEN has_masked_low OR has_masked_high OR ends_finite OR max = min
      -- Negating a mask turns its sign.
      ELSE is_given_low OR (is_given_high AND max != 'inf'::DOUBLE) OR (is_module AND has_masked_low)
    END AS may_be_low,
    may_be_masked AND CASE
      WHEN role = 'input' THEN has_masked_high OR (has_masked_low AND min = 0)
      ELSE is_given_high OR (is_given_low AND min = 0) OR (is_module AND has_masked_high)
    END AS may_be_high
  FROM known
  JOIN calls USING (rank, step, position)
  WHERE NOT is_placeholder
)

SELECT rank, step, position::BIGINT AS position, slot::VARCHAR AS slot, role::VARCHAR AS role, has_nan::BOOLEAN AS has_nan
FROM judged
WHERE has_nan OR (max = 'inf'::DOUBLE AND may_be_high IS NOT true) OR (min = '-inf'::DOUBLE AND may_be_low IS NOT true)
