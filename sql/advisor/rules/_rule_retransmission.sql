-- RDMA transfers that lasted as long as a time-out, and far longer than their size needs.
-- Needs: _transfers
-- Feeds: claims
SELECT
  rank, kind::VARCHAR AS subject, budget, pool, 1 AS calls, link_ns AS total_ns,
  -- Where the diagnosis has found the link slow, it has the time.
  if(EXISTS (FROM slow_links WHERE transport = 'RDMA'), NULL, link_ns * (1 - gb_per_s / getvariable('usual_rdma_gb_per_s')))::BIGINT AS saved_ns,
  true::BOOLEAN AS is_always, true::BOOLEAN AS is_grave, 'advice_retry' AS message_key,
  json_object('name', name, 'transit', link_ns, 'bytes', moved_bytes) AS message_args, 'fix_retry'::VARCHAR AS action_key
FROM _transfers
WHERE is_rdma AND link_ns >= 1e6 * getvariable('advice_retry_ms') AND 10 * gb_per_s < getvariable('usual_rdma_gb_per_s')
