-- What is said of reinforcement learning. These see the runs of one experiment, or of two.

-- name: phases_in_order
FROM experiment_phases WHERE experiment = $experiment ORDER BY position
-- name: role_verdicts
SELECT run, verdict, message_key, message_args, message FROM run_health WHERE verdict NOT IN ('healthy', 'cannot_tell') ORDER BY run
-- name: role_problems
SELECT list(DISTINCT run ORDER BY run) AS runs, min(message) AS message, message_key, arg_min(message_args, problems.message) AS message_args
FROM problems WHERE severity = 'error' OR message_key IN ('missing_kernels', 'no_kernels') GROUP BY message_key ORDER BY message
-- name: phase_changes
-- Each phase's time in a mean round, and the time between phases.
WITH times AS (
  SELECT experiment, round, phase, position, duration_ns AS ns, is_rough FROM experiment_phases
  UNION ALL SELECT experiment, round, 'between', NULL, greatest(gap_ns, 0), is_rough FROM experiment_phases
),
means AS (
  SELECT experiment, phase, min(position) AS position, sum(ns) / count(DISTINCT round) AS ns, bool_or(is_rough) AS is_rough FROM times GROUP BY ALL
)
SELECT
  phase,
  min(ns) FILTER (experiment = $base)::BIGINT AS base_ns,
  min(ns) FILTER (experiment = $new)::BIGINT AS new_ns,
  new_ns - base_ns AS change_ns,
  new_ns / nullif(base_ns, 0) - 1 AS change,
  count(DISTINCT is_rough) = 1 AS is_like_for_like
FROM means GROUP BY phase ORDER BY min(position) NULLS LAST, phase
-- name: role_gaps
SELECT if(list_contains($base, run), 'base', 'new') AS side, * REPLACE (concat_ws('/', run, path) AS path)
FROM input_gaps ORDER BY side, run, severity, rank NULLS FIRST, message
-- name: own_experiment needs phase_ranks
SELECT DISTINCT experiment FROM phase_ranks
