-- SyncBatchNorm, which makes all ranks meet in every such layer.
-- Needs: _host_topics
-- Feeds: claims
SELECT
  rank, subject, budget, calls, total_ns, saved_ns, source,
  ['other', 'launching']::VARCHAR[] AS activities, total_ns::BIGINT AS saved_host_ns,
  'advice_syncbn' AS message_key, 'fix_syncbn'::VARCHAR AS action_key,
  (calls >= getvariable('advice_syncbn_calls'))::BOOLEAN AS is_always
FROM _host_topics
WHERE topic = 'syncbn'
