-- Transfers with no kernel beside them, by the role of their group. Its gain is that of hiding them.
-- Needs: _calls_in_meetings
-- Feeds: claims
WITH exposed AS (
  SELECT *, coalesce(role, kind) AS subject, transfer_ns * exposed_share AS exposed_ns
  FROM _calls_in_meetings
  -- A slow link has its own finding. Blocking transfers are the price of a layout, unless they bound the job.
  WHERE transfer_ns > 0 AND exposed_share > 0 AND NOT is_stalled AND NOT EXISTS (FROM slow_links)
    AND (NOT is_blocking OR EXISTS (FROM _bottleneck WHERE bottleneck = 'communication'))
)

SELECT
  rank, subject::VARCHAR AS subject, budget, pool, 1 AS calls, exposed_ns AS total_ns, exposed_ns::BIGINT AS saved_ns,
  getvariable('advice_waiting_share')::DOUBLE AS least_share,
  if(role IS NULL, 'advice_exposed', 'advice_exposed_in_group') AS message_key,
  json_object('kinds', kinds) AS message_args,
  CASE
    WHEN regexp_matches(role, '(^|_)dp') THEN 'fix_data_parallel'
    WHEN role = 'tp' THEN 'fix_tensor_parallel'
    WHEN role = 'embd' THEN 'fix_tied_embedding'
    ELSE 'fix_overlap'
  END::VARCHAR AS action_key
FROM exposed
JOIN (SELECT subject, list(DISTINCT kind ORDER BY kind) AS kinds FROM exposed GROUP BY subject) USING (subject)
