-- The gravest spike or NaN that the training monitor saw, or the first NaN of an msProbe dump.
-- Needs: training_anomalies or _nan_signs
-- Feeds: claims
WITH gravest AS (
  SELECT rank, coalesce(nullif(module, ''), name) AS subject, message_key, message_args FROM training_anomalies WHERE position = 1
  UNION ALL
  SELECT if(is_origin, rank, NULL), coalesce(nullif(module, ''), name), if(is_origin, 'accuracy_nan', 'accuracy_nan_seen'), to_json(_nan_signs)
  FROM _nan_signs
)

SELECT
  rank, subject::VARCHAR AS subject, 'accuracy'::VARCHAR AS budget, true::BOOLEAN AS is_always, true::BOOLEAN AS is_grave,
  message_key, 'fix_training_anomaly'::VARCHAR AS action_key, message_args
FROM gravest
