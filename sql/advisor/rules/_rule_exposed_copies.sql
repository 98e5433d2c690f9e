-- Memory copies with no kernel beside them.
-- Needs: _host_topics
-- Feeds: claims
SELECT
  rank, 'copies'::VARCHAR AS subject, budget, total_ns, saved_ns, ['copying']::VARCHAR[] AS activities,
  getvariable('advice_medium_share')::DOUBLE AS least_share, 'advice_copies' AS message_key, 'fix_copies'::VARCHAR AS action_key
FROM _host_topics
WHERE topic = 'copying'
