-- The rows of `faults` that put a rank at fault. One that gives no measure is taken at its word.
-- Needs: faults
SELECT
  rank,
  step,
  regexp_replace(model, '^_?(fault_)?', '')::VARCHAR AS test,
  cause::VARCHAR AS cause,
  slows::VARCHAR AS slows,
  name::VARCHAR AS name,
  item::BIGINT AS item,
  excess_ns::BIGINT AS excess_ns,
  coalesce(detail, cause)::VARCHAR AS detail,
  culprit::VARCHAR AS culprit,
  coalesce(message_key, 'slow_by_own_test') AS message_key,
  coalesce(message_args, '{}') AS message_args,
  coalesce(action_key, 'fix_own_test')::VARCHAR AS action_key
FROM faults
WHERE coalesce(measured > threshold, true) AND excuse IS NULL AND excess_ns > 0 AND rank IS NOT NULL
