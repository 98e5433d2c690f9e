-- The earliest NaN or infinity of an msProbe dump, traced across ranks, and whether it can only have arisen there.
-- Needs: probe_calls
WITH unsound AS (
  FROM _unsound_tensors
  UNION ALL BY NAME
  SELECT rank, step, position, 'is_nan' AS slot, 'output' AS role, true AS has_nan FROM probe_calls WHERE is_nan
),

bad AS (
  SELECT
    rank, step, position,
    bool_or(role = 'input') AS has_bad_input,
    bool_or(role = 'parameter') AS has_bad_parameter,
    bool_or(role = 'output') AS has_bad_output,
    first(slot ORDER BY role = 'output', slot) AS slot,
    bool_or(has_nan) AS has_nan
  FROM unsound GROUP BY ALL
),

flagged AS (
  SELECT *, bad.slot IS NOT NULL AS is_suspect FROM probe_calls LEFT JOIN bad USING (rank, step, position)
),

-- The statistics are all in dump.json.
gaps AS (
  FROM input_gaps WHERE NOT regexp_matches(coalesce(path, ''), '(?i)(stack|construct)\.json$|dump_tensor_data/') AND message_key != 'probe_tensors_unread'
)

SELECT
  rank, step, name::VARCHAR AS name, module::VARCHAR AS module, slot::VARCHAR AS slot,
  if(has_nan, 'nan', 'infinity')::VARCHAR AS kind, cause::VARCHAR AS cause, source::VARCHAR AS source, code::VARCHAR AS code,
  is_origin::BOOLEAN AS is_origin
FROM earliest_suspects('flagged', 'gaps')
ORDER BY rank
