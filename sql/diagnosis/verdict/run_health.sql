-- The verdict on the run.
--
-- Ranks at fault come first if they cost anything, then the costliest other cause. Failing both, the job is healthy
-- only if enough of it could be examined.
WITH facts AS (
  SELECT
    (SELECT list(rank ORDER BY rank) FROM slow_ranks) AS culprits,
    (SELECT bool_and(detail = 'device_class') FROM slow_ranks) AS are_slower_class,
    (SELECT list(stage ORDER BY stage) FROM slow_stages) AS stages,
    (SELECT avg(unlike_share) > getvariable('_unlike_shapes_share') FROM rank_steps WHERE peers > 0) AS shapes_differ,
    (SELECT sum(step_ns) FILTER (is_judged) / sum(step_ns) FROM rank_steps) AS judged_share,
    (SELECT count(DISTINCT rank) FROM rank_steps WHERE computing_ns > 0) AS measured,
    (SELECT captured_ns FROM replay_fidelity) AS captured_ns
),

-- Work is evened out only in the steps that are judged.
costs AS (
  SELECT suspect, lost_ns, coalesce(share, excess_ns / nullif(captured_ns, 0)) / if(suspect = 'data', judged_share, 1) AS share
  FROM what_if, facts
),

causes AS (
  SELECT
    'slow_rank' AS verdict, lost_ns, share, share < getvariable('_least_stall_share') IS true AS is_free,
    if(is_free, 0, 'inf'::DOUBLE) AS weight,
    CASE
      WHEN is_free THEN 'verdict_slow_at_no_cost'
      WHEN are_slower_class THEN 'verdict_slower_class'
      ELSE if(len(culprits) = 1, 'verdict_slow_rank', 'verdict_slow_ranks')
    END AS message_key
  FROM facts LEFT JOIN costs ON suspect = 'all_ranks'
  WHERE len(culprits) > 0
  UNION ALL BY NAME
  SELECT verdict, lost_ns, share, share * trust AS weight, message_key
  FROM costs, facts, LATERAL (
    VALUES
      ('heavy_stages', 'slow_stage', 'verdict_slow_stage', getvariable('verdict_share'), 1),
      ('network', 'slow_network', 'verdict_slow_network', getvariable('verdict_share'), 1),
      (
        'data', 'uneven_data', if(shapes_differ, 'verdict_uneven_shapes', 'verdict_uneven_data'),
        getvariable('verdict_share') * if(shapes_differ, getvariable('_uneven_shapes_factor'), getvariable('_uneven_times_factor')), 1
      ),
      (
        'not_captured', 'cannot_tell', if(2 * share > 1, 'verdict_mostly_waits_for_absent', 'verdict_waits_for_absent'),
        getvariable('verdict_share'), getvariable('_absent_wait_weight')
      )
  ) AS kinds(cause, verdict, message_key, least_share, trust)
  WHERE cause = suspect AND share >= least_share
),

first_cause AS (FROM causes ORDER BY weight DESC, verdict LIMIT 1),
first_reason AS (FROM _examined ORDER BY position LIMIT 1),

verdicts AS (
  SELECT
    coalesce(verdict, if(is_healthy, 'healthy', 'cannot_tell')) AS verdict,
    coalesce(first_cause.message_key, first_reason.message_key) AS message_key,
    json_merge_patch(
      coalesce((SELECT min(message_args) FROM slow_ranks WHERE detail = 'device_class'), '{}'),
      message_args,
      json_object('ranks', coalesce(culprits, []), 'stages', coalesce(stages, []), 'share', round(coalesce(share, 0), 4))
    ) AS message_args,
    lost_ns, captured_ns, measured
  FROM facts, first_reason
  LEFT JOIN first_cause ON true
)

SELECT
  verdict::VARCHAR AS verdict,  -- healthy, slow_rank, slow_stage, uneven_data, slow_network or cannot_tell.
  (SELECT bottleneck FROM _bottleneck)::VARCHAR AS bottleneck,  -- compute, communication or host: whichever wins most when made twice as fast. NULL if the capture cannot tell.
  if(
    measured > 1, (SELECT 1 / nullif(1 - share, 0) FROM what_if WHERE suspect = 'ideal'), NULL
  )::DOUBLE AS slowdown,  -- The replayed time over that with compute at its mean, transfers at their median and no stalled host.
  message_key,
  message_args,
  render(message_key, message_args) AS message,
  lost_ns::BIGINT AS lost_ns,  -- What the verdict's cause costs: all ranks at fault together, the stage, and so on.
  captured_ns::BIGINT AS captured_ns  -- Length of the capture.
FROM verdicts
