-- How much of the job the tests could examine. Each row is one reason that `healthy` is unearned, or needs a caveat.
--
-- The first reason by `position` is the verdict's message where nothing is at fault.
WITH facts AS (
  SELECT
    (SELECT count(*) FROM ranks) AS captured,
    (SELECT count(*) FROM missing_ranks) AS missing,
    EXISTS (FROM input_gaps) AS has_gaps,
    (SELECT count(DISTINCT rank) FROM rank_steps WHERE computing_ns > 0) AS measured,
    (SELECT count(*) > 0 FROM rank_steps WHERE kernel_ratio IS NOT NULL OR unlike_share IS NOT NULL AND peers > 0)
      OR (SELECT count(kernel_ratio) > 1 FROM stage_loads) AS has_peers,
    EXISTS (FROM _meetings WHERE collective_id IS NOT NULL OR is_whole) AS communicates,
    EXISTS (FROM communication_matrix) OR EXISTS (FROM _link_steps) AS has_links,
    (SELECT world_size IS NULL FROM parallel_sizes) AND EXISTS (FROM groups WHERE size IS NULL AND calls > 0) AS is_size_unknown,
    (SELECT max({'ns': late_ns, 'rank': rank}) FROM _peer_steps) AS latest,
    (SELECT max({'ns': measured_ns, 'rank': rank}) FROM _host_excesses WHERE activity IN ('all', 'idle') AND measured_ns <= limit_ns) AS slowest,
    (SELECT count(DISTINCT job_step) FROM _peer_steps) AS steps,
    (SELECT captured_ns FROM replay_fidelity) AS captured_ns,
    (SELECT is_trusted FROM replay_fidelity) AS is_trusted,
    (
      SELECT sum(path_ns) FILTER (kind IN ('transfer', 'absent_rank')) / sum(path_ns) FROM critical_path
    ) AS communication_share
),

reasons AS (
  SELECT
    [
      (measured < 2, 'verdict_too_few_ranks', false),
      (has_gaps, 'verdict_input_not_whole', false),
      (measured < captured, 'verdict_ranks_without_data', false),
      (NOT has_peers, 'verdict_no_peers', false),
      (NOT communicates, 'verdict_no_communication', false),
      (NOT is_trusted, 'verdict_poor_replay', false),
      (is_size_unknown AND communication_share > getvariable('_unexamined_share'), 'verdict_size_unknown', false),
      (NOT has_links AND communication_share > getvariable('_unexamined_share'), 'verdict_links_unexamined', false),
      (latest.ns > getvariable('_lone_stall_share') * captured_ns AND steps < 2, 'verdict_late_start', false),
      (slowest.ns > getvariable('_lone_stall_share') * captured_ns AND steps < 2, 'verdict_hosts_scatter', false),
      (latest.ns > getvariable('verdict_share') * captured_ns, 'verdict_healthy_after_late_start', true),
      (is_size_unknown AND NOT has_links, 'verdict_healthy_size_unknown', true),
      (missing > 0 OR is_size_unknown, 'verdict_healthy_as_captured', true),
      (NOT has_links, 'verdict_healthy_without_links', true),
      (true, 'verdict_healthy', true)
    ] AS listed,
    unnest(listed) AS reason,
    generate_subscripts(listed, 1) AS position,
    json_object(
      'missing', missing, 'captured', captured, 'unmeasured', captured - measured, 'late_rank', latest.rank, 'late', latest.ns,
      'slow_rank', slowest.rank, 'excess', slowest.ns, 'communication', round(communication_share, 4)
    ) AS message_args
  FROM facts
)

SELECT position::BIGINT AS position, reason[3]::BOOLEAN AS is_healthy, reason[2] AS message_key, message_args
FROM reasons
WHERE reason[1]
