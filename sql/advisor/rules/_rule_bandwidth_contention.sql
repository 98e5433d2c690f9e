-- Transfers within a host that ran slowly beside computing. Small packets are slow anyway, and are left out.
-- Needs: _transfers
-- Feeds: claims
SELECT
  rank, kind::VARCHAR AS subject, budget, pool, 1 AS calls, link_ns AS total_ns,
  (link_ns * (1 - gb_per_s / getvariable('usual_hccs_gb_per_s')))::BIGINT AS saved_ns,
  'advice_contention' AS message_key, json_object('gb_per_s', round(gb_per_s, 2)) AS message_args, 'fix_contention'::VARCHAR AS action_key
FROM _transfers
WHERE is_mostly_hidden AND NOT is_rdma AND packet_bytes >= 1e6 AND rank NOT IN (SELECT src_rank FROM slow_links)
  AND gb_per_s < getvariable('advice_contention_share') * getvariable('usual_hccs_gb_per_s')
