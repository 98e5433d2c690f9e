-- Waiting for ranks that were not captured. Capturing them wins the job nothing, so it has no gain.
-- Needs: missing_ranks, what_if
-- Feeds: claims
SELECT
  'ranks not captured'::VARCHAR AS subject,
  'capture'::VARCHAR AS budget,
  true::BOOLEAN AS is_always,
  'advice_uncaptured' AS message_key,
  json_object('missing', (SELECT list(rank ORDER BY rank) FROM missing_ranks), 'wait', coalesce(lost_ns, excess_ns), 'captured', captured_ns) AS message_args,
  'evidence_waited'::VARCHAR AS evidence_key,
  'fix_uncaptured'::VARCHAR AS action_key
FROM what_if, replay_fidelity
WHERE suspect = 'not_captured' AND coalesce(share, excess_ns / captured_ns) >= getvariable('advice_waiting_share')
