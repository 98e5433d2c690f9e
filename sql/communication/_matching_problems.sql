-- Groups whose collectives could not be lined up.
-- Needs: _matched_ops
-- Feeds: noticed_problems
SELECT
  NULL AS rank,
  'group_unmatched' AS message_key,
  json_object('group', group_id, 'ranks', list(DISTINCT rank ORDER BY rank), 'count', count(*)) AS message_args
FROM _matched_ops
WHERE is_refused
GROUP BY group_id
