-- What one run's msProbe dumps say, in sentences, as the summary and the report show them.
-- Needs: probe_calls or training_statistics
WITH origin AS (
  SELECT *, to_json(nan_origin) AS facts FROM nan_origin ORDER BY rank LIMIT 3
),

remarks(place, turn, message_key, message_args) AS (
  SELECT rank, 1, 'accuracy_nan', facts FROM origin
  UNION ALL SELECT rank, 2, 'accuracy_cause_' || cause, facts FROM origin
  UNION ALL SELECT rank, 3, 'accuracy_module', facts FROM origin WHERE module != ''
  UNION ALL SELECT rank, 4, 'accuracy_source', facts FROM origin WHERE source IS NOT NULL
  UNION ALL
  FROM (SELECT 0, 0, 'accuracy_nan_seen', to_json(_nan_signs) FROM _nan_signs WHERE NOT EXISTS (FROM origin) ORDER BY rank LIMIT 1)
  UNION ALL
  SELECT
    0, 0,
    CASE
      WHEN count(is_nan) = 0 AND NOT EXISTS (FROM probe_tensors WHERE max IS NOT NULL) THEN 'accuracy_not_recorded'
      WHEN EXISTS (FROM input_gaps) THEN 'input_not_whole'
      ELSE 'accuracy_no_nan'
    END,
    json_object('calls', count(*))
  FROM probe_calls HAVING count(*) > 0 AND NOT EXISTS (FROM _nan_signs)
  UNION ALL SELECT position, 0, message_key, message_args FROM training_anomalies WHERE position <= 3
  UNION ALL SELECT 4, 0, 'summary_more', json_object('count', count(*) - 3) FROM training_anomalies HAVING count(*) > 3
  UNION ALL
  SELECT 0, 0, if(EXISTS (FROM input_gaps), 'input_not_whole', 'accuracy_no_anomaly'), json_object('steps', count(DISTINCT step))
  FROM training_statistics HAVING count(*) > 0 AND NOT EXISTS (FROM training_anomalies)
)

SELECT
  (row_number() OVER (ORDER BY place, turn))::BIGINT AS position,  -- Order of reading, from 1.
  message_key,
  message_args,
  render(message_key, message_args) AS message
FROM remarks
ORDER BY 1
