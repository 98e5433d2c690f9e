-- Exposed waiting in collectives and in the pipeline. Of a bubble, half is claimed: what twice the micro-batches win.
-- Needs: collective_members
-- Feeds: claims
WITH waits AS (
  SELECT
    members.rank, is_p2p(members.kind) AS is_pipeline, count(*) AS calls, sum(wait_ns) AS total_ns,
    sum(exposed_ns * (wait_ns / nullif(members.duration_ns, 0))) AS exposed_ns
  FROM collective_members AS members
  JOIN _transfers ON _transfers.rank = members.rank AND pool = op_id
  WHERE wait_ns > 0
  GROUP BY ALL
)

SELECT
  rank, if(is_pipeline, 'pipeline', 'collectives')::VARCHAR AS subject, 'communication'::VARCHAR AS budget, calls, total_ns,
  (exposed_ns * if(is_pipeline, 0.5, 1))::BIGINT AS gain_ns,
  if(is_pipeline, 'advice_bubble', 'advice_waiting') AS message_key,
  if(is_pipeline, 'fix_bubble', 'fix_waiting')::VARCHAR AS action_key
FROM waits
