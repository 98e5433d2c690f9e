-- Copies between chips whose size is no multiple of 512 bytes.
-- Needs: _transfers
-- Feeds: claims
SELECT
  rank, kind::VARCHAR AS subject, budget, pool, 1 AS calls, link_ns * unaligned_share AS total_ns,
  if(
    rank IN (SELECT src_rank FROM slow_links), NULL,
    link_ns * least(unaligned_share, greatest(0, 1 - gb_per_s / getvariable('usual_hccs_gb_per_s')))
  )::BIGINT AS saved_ns,
  true::BOOLEAN AS is_always, 'advice_unaligned' AS message_key, json_object('bytes', unaligned_bytes) AS message_args,
  'fix_unaligned'::VARCHAR AS action_key
FROM _transfers
WHERE unaligned_share > 0
