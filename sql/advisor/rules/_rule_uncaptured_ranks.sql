-- Waiting for ranks that were not captured.
-- Needs: missing_ranks, what_if
-- Feeds: claims
SELECT
  'ranks not captured'::VARCHAR AS subject,
  'job'::VARCHAR AS budget,
  -- A rank at fault may be what held them up, and is then credited with this wait already.
  (lost_ns - least(lost_ns, (SELECT coalesce(sum(gain_ns), 0) FROM _culprit_gains)))::BIGINT AS gain_ns,
  'advice_uncaptured' AS message_key,
  json_object('missing', (SELECT list(rank ORDER BY rank) FROM missing_ranks)) AS message_args,
  'fix_uncaptured'::VARCHAR AS action_key
FROM what_if, replay_fidelity
WHERE suspect = 'not_captured' AND coalesce(share, excess_ns / captured_ns) >= getvariable('advice_waiting_share')
