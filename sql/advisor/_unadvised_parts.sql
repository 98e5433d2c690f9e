-- Large parts of a step that no finding covers, and why.
-- Needs: _counted_steps
WITH parts AS (
  SELECT
    unnest(['computing', 'communication', 'idle']) AS budget,
    unnest([avg(steps.computing_ns - kernel_wait_ns), avg(steps.exposed_communication_ns + kernel_wait_ns), avg(steps.idle_ns)]) AS part_ns,
    avg(steps.step_ns) AS step_ns, sum(kernel_wait_ns) > sum(steps.exposed_communication_ns) AS waits_in_kernels
  FROM _counted_steps AS steps
  JOIN step_breakdown AS split ON split.rank = steps.rank AND split.step IS NOT DISTINCT FROM steps.step
),

-- What the diagnosis found, and a host that cannot keep up, are why ranks wait.
open_parts AS (
  FROM parts
  WHERE part_ns >= getvariable('_large_part_share') * step_ns AND NOT EXISTS (
    FROM findings
    WHERE (findings.budget = parts.budget AND cost_ns >= getvariable('_covering_share') * part_ns)
      OR (parts.budget <> 'computing' AND findings.budget IN ('job', 'capture'))
      OR (parts.budget = 'communication' AND gain_ns >= getvariable('_covering_share') * part_ns)
  )
),

facts AS (
  SELECT
    (
      SELECT arg_max(op_type, total_ns - coalesce(wait_ns, 0))
      FROM operator_ranking LEFT JOIN (SELECT op_type, sum(wait_ns) AS wait_ns FROM kernel_waits GROUP BY op_type) USING (op_type)
    ) AS op_type,
    EXISTS (FROM _kernel_groups WHERE pipe_share IS NOT NULL) AS has_pipes,
    (SELECT sum(wait_ns) / nullif(sum(duration_ns), 0) FROM collective_members) AS waiting_share,
    (SELECT sum(duration_ns) FILTER (is_guessed) / nullif(sum(duration_ns), 0) FROM _meetings) AS guessed_share,
    (SELECT arg_max(cause, idle_ns) FROM (SELECT coalesce(cause, '') AS cause, sum(idle_ns) AS idle_ns FROM idle_causes GROUP BY ALL)) AS cause,
    (SELECT bool_and(records_all_kernels AND records_all_waits) FROM rank_facts) AS are_gaps_idle
)

SELECT
  part_ns::BIGINT AS part_ns,
  (part_ns / step_ns)::DOUBLE AS share,
  op_type::VARCHAR AS op_type,
  CASE budget
    WHEN 'computing' THEN CASE WHEN op_type IS NULL THEN 'unadvised_summary' WHEN has_pipes THEN 'unadvised_sound_kernels' ELSE 'unadvised_kernels' END
    WHEN 'communication' THEN CASE
      WHEN waiting_share > 0.5 OR waits_in_kernels THEN 'unadvised_waiting'
      WHEN waiting_share IS NULL OR guessed_share > 0.5 THEN 'unadvised_communication'
      ELSE 'unadvised_transfers'
    END
    ELSE CASE
      WHEN cause = 'unrecorded' OR NOT are_gaps_idle THEN 'unadvised_unrecorded'
      WHEN cause = 'device' THEN 'unadvised_device'
      WHEN cause = 'waiting' THEN 'unadvised_barriers'
      ELSE 'unadvised_idle'
    END
  END AS message_key
FROM open_parts, facts
WHERE step_ns > 0
