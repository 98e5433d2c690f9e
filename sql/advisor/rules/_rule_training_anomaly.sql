-- The gravest spike or NaN that the training monitor saw, or the first NaN of an msProbe dump.
-- Needs: training_anomalies or nan_origin
-- Feeds: claims
WITH gravest AS (
  SELECT rank, coalesce(nullif(module, ''), name) AS subject, message_key, message_args FROM training_anomalies WHERE position = 1
  UNION ALL
  SELECT rank, coalesce(nullif(module, ''), name), 'accuracy_nan', to_json(nan_origin) FROM nan_origin
)

SELECT
  rank, subject::VARCHAR AS subject, 'accuracy'::VARCHAR AS budget, true::BOOLEAN AS is_always, true::BOOLEAN AS is_grave,
  message_key, 'fix_training_anomaly'::VARCHAR AS action_key, message_args
FROM gravest
