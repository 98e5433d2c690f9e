-- The earliest call at which two msProbe dumps part, and whether they can only have parted there.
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

-- Runs are often dumped for different lengths, and the first divergence is that of the part they share.
gaps AS (
  FROM comparison_gaps WHERE NOT regexp_matches(coalesce(path, ''), '(?i)(stack|construct)\.json$')
    AND message_key NOT IN ('compare_steps_unpaired', 'compare_ends_early')
)

SELECT
  rank, step, position::BIGINT AS position, name::VARCHAR AS name, module::VARCHAR AS module, cause::VARCHAR AS cause,
  source::VARCHAR AS source, code::VARCHAR AS code, is_origin::BOOLEAN AS is_origin
FROM earliest_suspects('flagged', 'gaps')
