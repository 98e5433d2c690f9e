-- The host blocks until the device has finished, which then idles until new work arrives.
-- Needs: _host_topics
-- Feeds: claims
SELECT
  rank, subject, budget, calls, total_ns, saved_ns, [topic]::VARCHAR[] AS activities, source,
  'advice_synchronising' AS message_key, 'fix_synchronising'::VARCHAR AS action_key
FROM _host_topics
WHERE topic = 'synchronising'
