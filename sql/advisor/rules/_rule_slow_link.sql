-- The slow links of one rank, or a network that is slow as a whole.
-- Needs: slow_links
-- Feeds: claims
WITH claims AS (
  SELECT ranks, subject, gain_ns, message_key, message_args, 'fix_link' AS action FROM _culprit_gains WHERE cause = 'link'
  UNION ALL
  SELECT
    NULL, 'network', (SELECT lost_ns FROM what_if WHERE suspect = 'network'), 'advice_network',
    json_object('count', count(*), 'gb_per_s', round(median(gb_per_s), 2), 'normal', round(median(normal_gb_per_s), 2)), 'fix_network'
  FROM slow_links
  WHERE rank IS NULL
  HAVING count(*) > 0
)

SELECT ranks, subject, 'job'::VARCHAR AS budget, gain_ns, message_key, message_args, action::VARCHAR AS action_key FROM claims
