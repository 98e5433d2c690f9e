-- Ranks that launched graphs whose kernels were not recorded, so that their idle time is not known.
-- Scope: rank
-- Needs: idle_causes
-- Feeds: noticed_problems
SELECT rank, 'graphs_unrecorded' AS message_key, json_object('idle_ns', sum(idle_ns)::BIGINT) AS message_args
FROM idle_causes
WHERE cause = 'unrecorded' AND launch_stage = 'unknown'
GROUP BY rank
HAVING sum(idle_ns) >= getvariable('_unrecorded_share') * (SELECT sum(step_ns) FROM step_times WHERE step_times.rank = idle_causes.rank)
