-- Waiting in collectives and in the pipeline that the diagnosis leaves open.
-- Needs: collective_members, what_if
-- Feeds: claims
--
-- In collectives the gain is what the ideal job wins beyond the diagnosis. Of the waiting in a pipeline that the ideal job
-- has too, twice the micro-batches win half.
WITH waits AS (
  SELECT
    members.rank, is_p2p(members.kind) AS is_pipeline, count(*) AS calls, sum(wait_ns) AS total_ns,
    sum(exposed_ns * (wait_ns / nullif(members.duration_ns, 0))) AS exposed_ns
  FROM collective_members AS members
  JOIN _transfers ON _transfers.rank = members.rank AND pool = op_id
  WHERE wait_ns > 0
  GROUP BY ALL
),

open_costs AS (
  SELECT
    coalesce(max(lost_ns) FILTER (suspect = 'ideal'), 0) - greatest(
      max(lost_ns) FILTER (suspect IN ('all_ranks', 'stage_balance', 'network')),
      (SELECT lost_ns FROM run_health WHERE verdict = 'uneven_data'), 0
    ) AS uneven_ns
  FROM what_if
),

gains AS (
  SELECT *, if(is_pipeline, least(exposed_ns, coalesce(ordinary_ns, 0)) / 2, least(exposed_ns, uneven_ns)) AS gain_ns
  FROM waits
  LEFT JOIN (SELECT rank, sum(wait_ns) AS ordinary_ns FROM wait_chain WHERE is_ordinary GROUP BY rank) USING (rank), open_costs
  QUALIFY sum(gain_ns) OVER (PARTITION BY is_pipeline) >= getvariable('advice_waiting_share') * (SELECT sum(total_ns) FROM _rank_budgets)
)

SELECT
  rank, if(is_pipeline, 'pipeline', 'collectives')::VARCHAR AS subject, 'communication'::VARCHAR AS budget, calls, total_ns,
  gain_ns::BIGINT AS gain_ns, if(is_pipeline, 'advice_bubble', 'advice_waiting') AS message_key,
  if(is_pipeline, 'fix_bubble', 'fix_waiting')::VARCHAR AS action_key
FROM gains
