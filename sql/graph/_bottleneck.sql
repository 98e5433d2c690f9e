-- Whichever of compute, communication and the host wins most when made twice as fast.
-- Needs: _replays
--
-- Two more contenders cannot be named: gaps that nothing recorded explains, and communication that may be a wait
-- for ranks that were not captured. If one of those could win most, the capture cannot tell.
SELECT
  if(suspect IN ('faster_compute', 'faster_communication', 'faster_host'), replace(suspect, 'faster_', ''), NULL)::VARCHAR AS bottleneck,
  lost_ns::BIGINT AS gain_ns
FROM _replays
WHERE starts_with(suspect, 'faster_') AND lost_ns > getvariable('_least_fault_share') * captured_ns
  AND (SELECT is_trusted FROM replay_fidelity) AND (SELECT bool_and(records_all_kernels) FROM rank_facts)
ORDER BY lost_ns * if(bottleneck IS NULL, 1, 1 + getvariable('verdict_share')) DESC, suspect
LIMIT 1
