-- The device idles while Python collects garbage.
-- Needs: _host_topics
-- Feeds: claims
SELECT
  rank, 'garbage collection'::VARCHAR AS subject, budget, calls, total_ns, saved_ns, [topic]::VARCHAR[] AS activities, source,
  'advice_gc' AS message_key, 'fix_gc'::VARCHAR AS action_key
FROM _host_topics
WHERE topic = 'garbage_collection'
