-- What each cause costs: how much sooner the replayed capture ends with that one thing made normal. Costs do not add up.
-- Grain: suspect, subject
-- Needs: _replays
SELECT
  suspect::VARCHAR AS suspect,  -- rank, host, all_ranks, stage, heavy_stages, stage_balance, data, network, not_captured or ideal.
  subject::VARCHAR AS subject,  -- Which rank, host or stage.
  if(is_trusted, lost_ns, NULL)::BIGINT AS lost_ns,  -- NULL where the replay is not trusted.
  if(is_trusted, lost_ns / nullif(fidelity.replayed_ns, 0), NULL)::DOUBLE AS share,  -- Of the capture.
  excess_ns::BIGINT AS excess_ns  -- The most time that the change takes off any one rank, whether or not others wait for it.
FROM _replays, replay_fidelity AS fidelity
ORDER BY lost_ns DESC NULLS LAST, suspect, subject
