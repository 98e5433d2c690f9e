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
  SELECT 0, 0, if(EXISTS (FROM probe_tensors WHERE max IS NOT NULL), 'accuracy_no_nan', 'accuracy_not_recorded'), json_object('calls', count(*))
  FROM probe_calls HAVING count(*) > 0 AND NOT EXISTS (FROM origin)
  UNION ALL SELECT position, 0, message_key, message_args FROM training_anomalies WHERE position <= 3
  UNION ALL SELECT 4, 0, 'summary_more', json_object('count', count(*) - 3) FROM training_anomalies HAVING count(*) > 3
  UNION ALL
  SELECT 0, 0, 'accuracy_no_anomaly', json_object('steps', count(DISTINCT step))
  FROM training_statistics HAVING count(*) > 0 AND NOT EXISTS (FROM training_anomalies)
)

SELECT
  (row_number() OVER (ORDER BY place, turn))::BIGINT AS position,  -- Order of reading, from 1.
  message_key,
  message_args,
  render(message_key, message_args) AS message
FROM remarks
ORDER BY 1
