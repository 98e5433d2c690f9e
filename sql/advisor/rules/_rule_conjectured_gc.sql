-- A long idle gap that no known kind of stall explains.
-- Needs: _host_topics
-- Feeds: claims
SELECT
  rank, 'silent host'::VARCHAR AS subject, budget, calls, total_ns, gain_ns,
  if(_host_topics.subject IS NULL, 'advice_silent', 'advice_silent_in') AS message_key,
  json_object('longest', max_ns, 'call', _host_topics.subject) AS message_args, 'fix_silent'::VARCHAR AS action_key
FROM _host_topics
WHERE topic = 'silent'
