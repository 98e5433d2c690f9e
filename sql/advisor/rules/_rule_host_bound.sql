-- The device idles, and no other rule says why: the host does not launch work fast enough.
-- Needs: _host_topics
-- Feeds: claims
SELECT rank, 'host'::VARCHAR AS subject, budget, total_ns, gain_ns, 'advice_host_bound' AS message_key, 'fix_host_bound'::VARCHAR AS action_key
FROM _host_topics
JOIN (SELECT rank, total_ns AS rank_ns FROM _rank_budgets) USING (rank)
WHERE topic = 'launching' AND gain_ns > 0 AND gain_ns >= getvariable('advice_idle_share') * rank_ns
