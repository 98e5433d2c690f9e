-- What each cause costs: how much sooner the execution graph ends with that one thing made normal. Costs do not add up.
-- Grain: suspect, subject
-- Needs: _replays
--
-- A call with a member out of sight keeps its recorded wait, though that member may only have been held up by the
-- suspect. So a suspect is credited with those waits, up to its own excess, if it matters without them or its excess
-- is enough to explain them.
WITH costs AS (
  SELECT
    suspect, subject, excess_ns, is_trusted, fidelity.replayed_ns,
    least(excess_ns, absent_ns + seen_lost_ns) AS credit_ns,
    absent_ns > 0 AND (
      seen_lost_ns > getvariable('_least_seen_share') * credit_ns OR absent_ns < getvariable('_explained_wait_factor') * excess_ns
    ) AS is_credited,
    -- Only the ideal job can be slower than the real one: a mean may exceed the time on the critical path.
    greatest(lost_ns, if(is_credited, credit_ns, NULL), if(suspect = 'ideal', NULL, 0)) AS cost_ns
  FROM _replays, replay_fidelity AS fidelity
  WHERE NOT starts_with(suspect, 'faster_')
)

SELECT
  suspect::VARCHAR AS suspect,  -- rank, host, all_ranks, stage, heavy_stages, stage_balance, data, network, not_captured or ideal.
  subject::VARCHAR AS subject,  -- Which rank, host or stage.
  if(is_trusted, cost_ns, NULL)::BIGINT AS lost_ns,  -- NULL where the graph is not trusted.
  if(is_trusted, cost_ns / nullif(replayed_ns, 0), NULL)::DOUBLE AS share,  -- Of the capture.
  excess_ns::BIGINT AS excess_ns  -- The most time that the change takes off any one rank, whether or not others wait for it.
FROM costs
ORDER BY lost_ns DESC NULLS LAST, suspect, subject
