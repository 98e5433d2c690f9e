-- The device idles while the host loads data.
-- Needs: _host_topics
-- Feeds: claims
SELECT
  rank, 'data loading'::VARCHAR AS subject, budget, calls, total_ns, saved_ns, [topic]::VARCHAR[] AS activities, source,
  'advice_dataloader' AS message_key, 'fix_dataloader'::VARCHAR AS action_key
FROM _host_topics
WHERE topic = 'data_loading'
