-- Many operators that each move little. Merged, they would run at the usual bandwidth of their links.
-- Needs: _transfers
-- Feeds: claims
WITH sized AS (
  SELECT
    *,
    moved_bytes < 1e6 * if(is_rdma, getvariable('advice_rdma_mb'), getvariable('advice_sdma_mb')) AS is_small,
    if(is_rdma, getvariable('usual_rdma_gb_per_s'), getvariable('usual_hccs_gb_per_s')) AS usual
  FROM _transfers
  WHERE gb_per_s > 0
  QUALIFY avg(is_small::INTEGER) OVER (PARTITION BY rank) > getvariable('advice_small_share')
)

SELECT
  rank, kind::VARCHAR AS subject, budget, pool, 1 AS calls, link_ns AS total_ns,
  (link_ns * greatest(0, 1 - gb_per_s / usual))::BIGINT AS saved_ns,
  'advice_packet' AS message_key, json_object('bytes', moved_bytes) AS message_args, 'fix_packet'::VARCHAR AS action_key
FROM sized
WHERE is_small
