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
  message_key,
  coalesce(message_args, '{}') AS message_args,
  action_key::VARCHAR AS action_key
FROM faults
WHERE coalesce(measured > threshold, true) AND excuse IS NULL AND excess_ns > 0 AND rank IS NOT NULL
