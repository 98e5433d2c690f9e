-- Peers whose work varies, so that they wait for each other.
-- Needs: what_if
-- Feeds: claims
SELECT
  'work of peers'::VARCHAR AS subject, 'job'::VARCHAR AS budget, lost_ns::BIGINT AS gain_ns,
  'advice_uneven' AS message_key, 'fix_uneven'::VARCHAR AS action_key
FROM run_health
WHERE verdict = 'uneven_data'
