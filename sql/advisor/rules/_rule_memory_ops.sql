-- Device memory is taken from the driver and given back during steps.
-- Needs: _host_topics
-- Feeds: claims
SELECT
  rank, subject, budget, calls, total_ns, saved_ns, source,
  ['other', 'launching']::VARCHAR[] AS activities, total_ns::BIGINT AS saved_host_ns,
  'advice_memory' AS message_key, 'fix_memory'::VARCHAR AS action_key,
  (total_ns >= 1e6 * getvariable('advice_memory_ms'))::BOOLEAN AS is_always
FROM _host_topics
WHERE topic = 'memory'
