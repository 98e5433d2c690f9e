-- Why a comparison is not whole: each side's `input_gaps`, and what only one side has. With any row, no gate passes.
-- Scope: pair
--
-- Any captured rank of a profile shows the job's step time, so only accuracy and memory dumps need the same ranks.
-- A profile without steps is one long step, which compares only with a capture of as many kernels.
WITH dumped AS (
  SELECT side, rank, step FROM pair.probe_calls UNION SELECT side, rank, NULL FROM pair.memory_events
),

-- Two sides of one rank each, or of one step each, are paired whatever the numbers.
extents AS (
  SELECT count(*) = 2 AND max(ranks) > 1 AS has_ranks, max(steps) > 1 AS has_steps
  FROM (SELECT count(DISTINCT rank) AS ranks, count(DISTINCT step) AS steps FROM dumped GROUP BY side)
),

lone_ranks AS (
  SELECT rank, min(side) AS side FROM dumped, extents WHERE has_ranks GROUP BY rank HAVING count(DISTINCT side) = 1
),

lone_steps AS (
  SELECT step, min(side) AS side FROM dumped, extents WHERE has_steps GROUP BY step HAVING count(DISTINCT side) = 1
),

-- msProbe writes a whole file each time it flushes, so that of a process that died is sound, but stops short.
tails AS (
  SELECT 'new' AS side, base_rank AS rank, base_step AS step, max(base_position) - max(base_position) FILTER (name IS NOT NULL) AS calls
  FROM _matched_calls WHERE base_name IS NOT NULL GROUP BY ALL
  UNION ALL
  SELECT 'base', rank, step, max(position) - max(position) FILTER (base_name IS NOT NULL)
  FROM _matched_calls WHERE name IS NOT NULL GROUP BY ALL
),

early_ends AS (
  FROM tails WHERE calls > 0 QUALIFY count(*) OVER (PARTITION BY rank, step) = 1
),

profiles AS (
  SELECT side, bool_and(step = -1) AS is_stepless, sum(weight * calls) AS kernels
  FROM _side_steps
  LEFT JOIN (SELECT side, rank, coalesce(step, -1) AS step, sum(calls) AS calls FROM pair.operator_steps GROUP BY ALL)
    USING (side, rank, step)
  GROUP BY side
),

unpaired(side, message_key, message_args) AS (
  SELECT side, 'compare_ranks_unpaired', json_object('ranks', list(rank)) FROM lone_ranks GROUP BY side
  UNION ALL
  SELECT side, 'compare_steps_unpaired', json_object('steps', list(step)) FROM lone_steps GROUP BY side
  UNION ALL
  SELECT max(side) FILTER (is_stepless), 'compare_unlike_work', json_object('base', min(kernels) FILTER (side = 'base'), 'new', min(kernels) FILTER (side = 'new'))
  FROM profiles
  HAVING bool_or(is_stepless) AND (count(kernels) = 2 AND min(kernels) >= getvariable('_whole_step_share') * max(kernels)) IS NOT true
  UNION ALL
  SELECT 'new', 'compare_unlike_passes', json_object('share', round(max(shared_share), 4))
  FROM _side_times
  HAVING count(DISTINCT side) = 2 AND (max(shared_share) < getvariable('_least_shared_share') OR min(shared_share) = 0) AND max(step_ns) > 0
  UNION ALL
  SELECT if(new_ns IS NULL, 'base', 'new') AS side, 'launches_unpaired', json_object('count', count(*), 'kernel', min(kernel))
  FROM compare_launches WHERE change_ns IS NULL GROUP BY side
),

gaps AS (
  SELECT side, rank, steps, path, severity, message_key, message_args FROM pair.input_gaps
  UNION ALL BY NAME
  SELECT
    side, rank, list(step ORDER BY step) AS steps, 'warning' AS severity, 'compare_ends_early' AS message_key,
    json_object('steps', list(step), 'calls', sum(calls)::BIGINT)::VARCHAR AS message_args
  FROM early_ends
  GROUP BY side, rank
  UNION ALL BY NAME
  SELECT side, 'warning' AS severity, message_key, message_args::VARCHAR AS message_args FROM unpaired
)

SELECT
  side::VARCHAR AS side,  -- base or new.
  rank,  -- NULL for what concerns the whole side.
  steps::BIGINT[] AS steps,  -- As in `input_gaps`.
  path::VARCHAR AS path,  -- As in `input_gaps`.
  severity::VARCHAR AS severity,  -- As in `input_gaps`.
  message_key,
  message_args,
  render(message_key, message_args) AS message
FROM gaps
ORDER BY severity, side, path IS NULL, rank NULLS FIRST, path, message
