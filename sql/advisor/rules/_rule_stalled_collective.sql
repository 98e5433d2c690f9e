-- A collective that takes far longer than its like, and not because a captured member came late.
-- Needs: _calls_in_meetings
-- Feeds: claims
SELECT
  rank, kind::VARCHAR AS subject, budget, pool, 1 AS calls, own_ns AS total_ns, (own_ns - usual_ns)::BIGINT AS saved_ns,
  true::BOOLEAN AS saves_waiting, getvariable('advice_waiting_share')::DOUBLE AS least_share,
  if(bytes IS NULL, 'advice_long_collective', 'advice_stalled_collective') AS message_key,
  json_object('longest', own_ns, 'usual', usual_ns) AS message_args,
  if(bytes IS NULL, 'fix_long_collective', 'fix_stalled_collective')::VARCHAR AS action_key
FROM _calls_in_meetings
-- A wait for a rank that is known to be absent is under `uncaptured_ranks`.
WHERE is_stalled AND NOT (may_wait AND EXISTS (FROM missing_ranks))
