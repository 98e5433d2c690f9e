-- A very long idle gap in which no host call was recorded.
-- Needs: _long_gaps
-- Feeds: claims
SELECT
  rank, 'silent host'::VARCHAR AS subject, budget, task, calls, total_ns, saved_ns, 'advice_silent' AS message_key,
  json_object('longest', total_ns) AS message_args, 'fix_silent'::VARCHAR AS action_key
FROM _long_gaps
WHERE kind = 'silent'
