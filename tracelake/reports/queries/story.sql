-- What `explain` reads. A $rank or $step that is NULL stands for all, and $notable is the least share worth a sentence.

-- name: culprits needs slow_ranks
FROM slow_ranks ORDER BY lost_ns DESC NULLS LAST, excess_ns DESC, rank
-- name: slow_transports needs slow_links
SELECT transport, count(*) AS count, median(gb_per_s) AS gb_per_s, median(normal_gb_per_s) AS normal
FROM slow_links WHERE rank IS NULL GROUP BY ALL ORDER BY ALL
-- name: errors needs problems
FROM problems WHERE severity = 'error' ORDER BY rank, path, message LIMIT 3
-- name: uneven_operator needs step_comparison
SELECT name, max(total_ns - peer_ns) AS more_ns FROM step_comparison AS parts
SEMI JOIN _counted_steps AS steps ON steps.rank = parts.rank AND steps.step IS NOT DISTINCT FROM parts.step
WHERE part = 'operator' AND name NOT IN (SELECT name FROM _meeting_kernels) AND total_ns > peer_ns AND (SELECT verdict FROM run_health) = 'uneven_data'
GROUP BY name ORDER BY sum(total_ns - peer_ns) DESC LIMIT 1
-- name: victims needs wait_chain
WITH victims AS (
  SELECT root_rank, rank, sum(wait_ns) AS wait_ns,
    list(waited_for) FILTER (waited_for <> root_rank AND wait_ns > 0.1 * longest_ns) AS through
  FROM (SELECT *, max(wait_ns) OVER (PARTITION BY root_rank) AS longest_ns FROM wait_chain)
  WHERE rank <> root_rank AND root_rank IN (SELECT rank FROM slow_ranks WHERE cause <> 'link')
  GROUP BY ALL HAVING sum(wait_ns) > $notable * (SELECT captured_ns FROM run_health)
)
SELECT root_rank, list(rank) AS ranks, max(wait_ns) AS wait_ns, flatten(list(through)) AS through
FROM victims GROUP BY ALL ORDER BY sum(wait_ns) DESC LIMIT 2
-- name: flagged_counters needs system_flags
FROM system_flags WHERE if($rank IS NULL, rank IN (SELECT rank FROM slow_ranks), rank = $rank)
ORDER BY rank, module, metric LIMIT 5
-- name: slowest_steps needs slow_steps
FROM slow_steps WHERE $step IS NULL OR step = $step ORDER BY step_ns DESC LIMIT 3
-- name: other_causes needs what_if
SELECT suspect, what_if.lost_ns, verdict FROM what_if, run_health
WHERE suspect IN ('data', 'network', 'not_captured') AND share > 2 * $notable ORDER BY share DESC
-- name: slowdown needs run_health
FROM run_health WHERE slowdown >= 1 + $notable
-- name: graph_basis needs _graph_ranks
SELECT *, ranks - ranks_with_host AS ranks_without_host,
  (SELECT sum(path_ns) FROM critical_path WHERE kind = 'absent_rank') AS absent_ns
FROM (SELECT *, (SELECT count(*) FROM _graph_ranks) AS ranks FROM replay_fidelity)
-- name: bottleneck needs critical_path
-- A kind that no lever changes is named too, where it takes more of the path than the bottleneck does.
WITH parts AS (
  SELECT if(kind = 'absent_rank' AND NOT EXISTS (FROM missing_ranks), 'transfer', kind) AS kind, name, sum(path_ns) AS path_ns
  FROM critical_path GROUP BY ALL
),
kinds AS (
  SELECT
    kind, arg_max(name, path_ns) AS name, max(path_ns) FILTER (name IS NOT NULL) AS path_ns,
    -- As the verdict gives it.
    if(kind = 'absent_rank', (SELECT lost_ns FROM what_if WHERE suspect = 'not_captured'), sum(path_ns)) AS kind_ns
  FROM parts GROUP BY kind
),
calls AS (
  SELECT host_call, arg_max(source, idle_ns) AS source, sum(idle_ns) / (SELECT count(DISTINCT rank) FROM idle_causes) AS call_ns
  FROM idle_causes WHERE host_call IS NOT NULL AND launch_stage <> 'device' GROUP BY ALL ORDER BY call_ns DESC, host_call LIMIT 1
),
waits AS (
  SELECT sum(wait_ns) / sum(duration_ns) AS waiting_share FROM collective_members WHERE is_complete HAVING waiting_share > 0.5
)
SELECT
  bottleneck, gain_ns, captured_ns, gain_ns / captured_ns AS share, if(bottleneck = 'host', NULL, own.name) AS name, own.path_ns,
  largest.kind AS largest_kind,
  largest.kind_ns AS largest_ns, largest.kind_ns / captured_ns AS largest_share,
  bottleneck IS NULL OR (largest.kind IN ('copy', 'absent_rank', 'unexplained') AND largest.kind_ns > coalesce(own.kind_ns, 0))
    OR (largest.kind = 'transfer' AND bottleneck <> 'communication' AND EXISTS (FROM _meetings WHERE is_guessed)) AS is_other_larger,
  calls.*, waiting_share, if(bottleneck = 'host', (SELECT list(option ORDER BY option) FROM _slowing_options), NULL) AS options
FROM (SELECT captured_ns FROM replay_fidelity WHERE is_trusted AND (SELECT bool_and(records_all_kernels) FROM rank_facts))
JOIN (FROM kinds WHERE kind NOT IN ('late_start', 'latency') ORDER BY kind_ns DESC, kind LIMIT 1) AS largest ON true
LEFT JOIN _bottleneck ON true
LEFT JOIN kinds AS own ON own.kind = CASE bottleneck WHEN 'compute' THEN 'kernel' WHEN 'communication' THEN 'transfer' ELSE bottleneck END
LEFT JOIN calls ON bottleneck = 'host' AND call_ns >= 0.03 * captured_ns
LEFT JOIN waits ON bottleneck = 'host'
-- name: unrecorded_graphs needs _unrecorded_graphs
SELECT max((message_args->>'idle_ns')::BIGINT) AS idle_ns FROM _unrecorded_graphs
-- name: cut_steps needs rank_steps
SELECT list(step) AS steps FROM rank_steps WHERE is_cut AND step IS NOT NULL HAVING count(*) > 0
-- name: clocks_apart needs clock_offsets
SELECT max(offset_ns) - min(offset_ns) AS apart_ns FROM clock_offsets HAVING apart_ns > 1_000_000
-- name: rank_behind_step needs rank_steps
-- The rank that made the step slow, else the one at fault in it, else the one that did most.
SELECT rank FROM rank_steps WHERE step = $step
ORDER BY rank IN (SELECT rank FROM slow_steps WHERE step = $step) IS true DESC,
  slow_kernels_ns + stalled_ns DESC, computing_ns + idle_ns DESC, rank LIMIT 1
-- name: step_length needs rank_steps
SELECT step, median(step_ns) AS step_ns,
  bool_and(is_judged AND NOT is_cut) AND (SELECT count(DISTINCT step) > 1 FROM rank_steps WHERE is_judged) AS is_compared
FROM rank_steps WHERE step = $step GROUP BY step
-- name: rank_time needs step_times
SELECT rank, sum(step_ns) AS step_ns, sum(computing_ns) AS computing_ns, min(source) AS source,
  sum(exposed_communication_ns) AS communication_ns, sum(coalesce(preparing_ns, 0) + free_ns) AS idle_ns
FROM step_times WHERE rank = $rank AND ($step IS NULL OR step = $step) GROUP BY rank
-- name: waits needs wait_chain
SELECT waited_for, root_rank, is_ordinary, sum(wait_ns) AS wait_ns FROM wait_chain
WHERE rank = $rank AND ($step IS NULL OR step = $step)
GROUP BY ALL HAVING sum(wait_ns) > $notable_ns ORDER BY 4 DESC LIMIT 3
-- name: grown_parts needs step_comparison
-- What grew most in each part: against the rank's normal step or against its peers, whichever shows more.
SELECT part, name, sum(total_ns) AS total_ns, if($step IS NULL, NULL, sum(normal_ns)) AS own_ns,
  least(own_ns, sum(peer_ns)) AS usual_ns, coalesce(own_ns <= usual_ns + 0.2 * (sum(total_ns) - usual_ns), false) AS is_own,
  if(is_own, own_ns, usual_ns) AS said_ns
FROM step_comparison WHERE rank = $rank AND ($step IS NULL OR step = $step)
GROUP BY part, name HAVING sum(total_ns) - usual_ns > $notable_ns
QUALIFY row_number() OVER (PARTITION BY part ORDER BY sum(total_ns) - usual_ns DESC, name) <= if(part = 'operator', 3, 1)
ORDER BY part = 'api', sum(total_ns) - usual_ns DESC
-- name: longest_gap needs idle_gaps
FROM idle_gaps WHERE rank = $rank AND ($step IS NULL OR step = $step) AND duration_ns > $notable_ns
ORDER BY duration_ns DESC LIMIT 1
-- name: idle_stages needs idle_causes
SELECT launch_stage, sum(idle_ns) AS idle_ns FROM idle_causes WHERE rank = $rank AND ($step IS NULL OR step = $step)
GROUP BY ALL HAVING sum(idle_ns) > $notable_ns ORDER BY 2 DESC, 1
-- name: idle_calls needs idle_causes
SELECT host_call, source, sum(idle_ns) AS idle_ns FROM idle_causes
WHERE rank = $rank AND ($step IS NULL OR step = $step) AND host_call IS NOT NULL
GROUP BY ALL HAVING sum(idle_ns) > $notable_ns ORDER BY 3 DESC, 1, 2 LIMIT 3
-- name: gaps_of_rank needs input_gaps
FROM input_gaps WHERE rank = $rank ORDER BY severity, message LIMIT 3
