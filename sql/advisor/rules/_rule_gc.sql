-- The device idles while Python collects garbage.
-- Needs: _host_topics
-- Feeds: claims
SELECT rank, 'garbage collection'::VARCHAR AS subject, budget, calls, total_ns, gain_ns, 'advice_gc' AS message_key, 'fix_gc'::VARCHAR AS action_key
FROM _host_topics
WHERE topic = 'garbage_collection' AND gain_ns > 0
