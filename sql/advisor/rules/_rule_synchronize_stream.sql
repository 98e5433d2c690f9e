-- The host blocks until the device has finished, which then idles until new work arrives. Only that idling is claimed.
-- Needs: _host_topics
-- Feeds: claims
SELECT rank, subject, budget, calls, total_ns, gain_ns, 'advice_synchronising' AS message_key, 'fix_synchronising'::VARCHAR AS action_key
FROM _host_topics
WHERE topic = 'synchronising' AND gain_ns > 0
