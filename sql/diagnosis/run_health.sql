-- The verdict on the run.
--
-- A rank at fault comes first, then the costliest other cause. A job is healthy only if its ranks could be compared,
-- and nobody waited long for a rank that was not captured.
WITH facts AS (
  SELECT
    (SELECT list(rank ORDER BY rank) FROM slow_ranks) AS culprits,
    (SELECT list(stage ORDER BY stage) FROM slow_stages) AS stages,
    (SELECT count(*) FROM missing_ranks) AS missing,
    (SELECT count(*) FROM ranks) AS captured,
    (SELECT count(DISTINCT rank) FROM rank_steps WHERE computing_ns > 0) AS measured,
    (SELECT count(*) > 0 FROM rank_steps WHERE kernel_ratio IS NOT NULL OR unlike_share IS NOT NULL AND peers > 0)
      OR (SELECT count(kernel_ratio) > 1 FROM stage_loads) AS has_peers,
    (SELECT avg(unlike_share) > 0.05 FROM rank_steps WHERE peers > 0) AS shapes_differ,
    (SELECT sum(step_ns) FILTER (is_judged) / sum(step_ns) FROM rank_steps) AS judged_share,
    (SELECT sum(computing_ns) FROM rank_steps) AS computing_ns,
    (SELECT sum(transfer_ns) FROM collective_members) AS transfer_ns,
    EXISTS (FROM collective_members) AS communicates,
    EXISTS (FROM communication_matrix) OR EXISTS (FROM _link_steps) AS has_links,
    (SELECT max({'ns': late_ns, 'rank': rank}) FROM _peer_steps) AS latest,
    (SELECT count(DISTINCT step) FROM rank_steps) AS steps,
    (SELECT world_size IS NULL FROM parallel_sizes) AND EXISTS (FROM groups WHERE size IS NULL AND calls > 0) AS is_size_unknown,
    (SELECT captured_ns FROM replay_fidelity) AS captured_ns,
    (SELECT is_trusted FROM replay_fidelity) AS is_trusted,
    (SELECT 1 / nullif(1 - share, 0) FROM what_if WHERE suspect = 'ideal') AS slowdown
),

causes AS (
  SELECT
    suspect, lost_ns,
    -- Work is evened out only in the steps that are judged.
    coalesce(share, excess_ns / nullif(captured_ns, 0)) / if(suspect = 'data', judged_share, 1) AS weight
  FROM what_if, facts
  WHERE suspect = 'all_ranks' OR (
    suspect IN ('heavy_stages', 'data', 'network', 'not_captured')
    -- Jitter alone costs a little, so unevenness needs more weight unless the shapes show it.
    AND weight >= getvariable('verdict_share') * CASE WHEN suspect <> 'data' THEN 1 WHEN shapes_differ THEN 0.4 ELSE 1.2 END
  )
  -- Some of the wait for ranks not captured is only the pipeline's, so a cause in sight goes before it.
  ORDER BY suspect = 'all_ranks' DESC, weight * if(suspect = 'not_captured', 0.5, 1) DESC, suspect
  LIMIT 1
),

judged AS (
  SELECT
    *,
    CASE
      WHEN len(culprits) > 0 THEN if(len(culprits) = 1, 'verdict_slow_rank', 'verdict_slow_ranks')
      WHEN suspect = 'heavy_stages' THEN 'verdict_slow_stage'
      WHEN suspect = 'data' THEN if(shapes_differ, 'verdict_uneven_shapes', 'verdict_uneven_data')
      WHEN suspect = 'network' THEN 'verdict_slow_network'
      WHEN suspect = 'not_captured' THEN if(weight > 0.5, 'verdict_mostly_waits_for_absent', 'verdict_waits_for_absent')
      WHEN measured < 2 THEN 'verdict_too_few_ranks'
      WHEN measured < captured THEN 'verdict_ranks_without_data'
      WHEN NOT has_peers THEN 'verdict_no_peers'
      WHEN NOT communicates THEN 'verdict_no_communication'
      WHEN is_trusted IS false THEN 'verdict_poor_replay'
      WHEN is_size_unknown AND transfer_ns > computing_ns THEN 'verdict_size_unknown'
      WHEN latest.ns > 4 * getvariable('verdict_share') * captured_ns AND steps < 2 THEN 'verdict_late_start'
      WHEN latest.ns > getvariable('verdict_share') * captured_ns THEN 'verdict_healthy_after_late_start'
      WHEN is_size_unknown AND NOT has_links THEN 'verdict_healthy_size_unknown'
      WHEN missing > 0 OR is_size_unknown THEN 'verdict_healthy_as_captured'
      WHEN NOT has_links THEN 'verdict_healthy_without_links'
      ELSE 'verdict_healthy'
    END AS message_key
  FROM facts
  LEFT JOIN causes ON true
)

SELECT
  CASE
    WHEN len(culprits) > 0 THEN 'slow_rank'
    WHEN suspect = 'heavy_stages' THEN 'slow_stage'
    WHEN suspect = 'data' THEN 'uneven_data'
    WHEN suspect = 'network' THEN 'slow_network'
    WHEN starts_with(message_key, 'verdict_healthy') THEN 'healthy'
    ELSE 'cannot_tell'
  END::VARCHAR AS verdict,  -- healthy, slow_rank, slow_stage, uneven_data, slow_network or cannot_tell.
  if(measured > 1, slowdown, NULL)::DOUBLE AS slowdown,  -- The replayed time over that with compute at its mean, transfers at their median and no stalled host.
  message_key,
  json_object(
    'ranks', culprits, 'stages', stages, 'missing', missing, 'captured', captured, 'unmeasured', captured - measured,
    'share', round(weight, 4), 'late_rank', latest.rank, 'late', latest.ns
  ) AS message_args,
  render(message_key, message_args) AS message,
  lost_ns::BIGINT AS lost_ns,  -- What the verdict's cause costs: all ranks at fault together, the stage, and so on.
  captured_ns::BIGINT AS captured_ns  -- Length of the capture.
FROM judged
