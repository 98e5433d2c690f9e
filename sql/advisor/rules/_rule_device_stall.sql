-- The device stands still although its next task has been launched.
-- Needs: _long_gaps
-- Feeds: claims
SELECT
  rank, 'device'::VARCHAR AS subject, budget, task, calls, total_ns, saved_ns, 'advice_device_stall' AS message_key,
  json_object('longest', total_ns) AS message_args, 'fix_device_stall'::VARCHAR AS action_key
FROM _long_gaps
WHERE kind = 'device_stall'
