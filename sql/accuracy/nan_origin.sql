-- Where the first NaN or infinity arose in an msProbe dump. Several rows if it arose on several ranks at once.
-- Grain: rank
-- Needs: probe_tensors
--
-- Masks hold infinities on purpose. So an infinity is no fault where it was asked for, as a scalar argument, or where
-- it is negative and the call was given a mask.
WITH tensors AS (
  SELECT
    *,
    isnan(max) OR isnan(min) AS has_nan,
    bool_or(value = 'inf') OVER (PARTITION BY rank, step ORDER BY position) AS is_infinity_asked_for,
    bool_or(role != 'output' AND coalesce(min, TRY_CAST(value AS DOUBLE)) <= -65000)
      OVER (PARTITION BY rank, step, position) AS is_masked,
    has_nan
      OR (max = 'inf'::DOUBLE AND is_infinity_asked_for IS NOT true)
      OR (min = '-inf'::DOUBLE AND is_masked IS NOT true) AS is_bad
  FROM probe_tensors
  WHERE NOT is_placeholder
),

bad AS (
  SELECT
    rank, step, position,
    bool_or(role = 'input') AS has_bad_input,
    bool_or(role = 'parameter') AS has_bad_parameter,
    bool_or(role = 'output') AS has_bad_output,
    first(slot ORDER BY role = 'output', slot) AS slot,
    bool_or(has_nan) AS has_nan
  FROM tensors WHERE is_bad GROUP BY ALL
),

flagged AS (
  SELECT *, bad.slot IS NOT NULL AS is_suspect FROM probe_calls LEFT JOIN bad USING (rank, step, position)
)

SELECT
  rank,
  step,  -- Training step, from 0.
  name::VARCHAR AS name,  -- The call.
  module::VARCHAR AS module,  -- Path of the module that it is or runs in; NULL at level L1.
  slot::VARCHAR AS slot,  -- The tensor within the call.
  if(has_nan, 'nan', 'infinity')::VARCHAR AS kind,  -- nan or infinity.
  cause::VARCHAR AS cause,  -- output or communication if the call made it; input or parameter if it came from code that was not dumped.
  source::VARCHAR AS source,  -- File and line.
  code::VARCHAR AS code  -- The text of that line.
FROM earliest_suspects('flagged')
ORDER BY rank
