-- How each pool's level moves from the end of one step to the end of the next. It takes three whole steps.
-- Scope: rank
-- Needs: memory_levels
--
-- Two levels are judged: use, and the reservation beyond the most that was ever used. The driver's and the process's
-- totals hold the pools, so only what they have beyond those counts. A level grows steadily if it rises again and again,
-- hardly falls, and is still rising in the second half; or, where steps vary, if the last third lies wholly above the first.
WITH levels AS (
  SELECT
    rank, process, device, pool, position,
    if(pool = 'APP', reserved_bytes, allocated_bytes) AS used,
    reserved_bytes AS reserved,
    max(allocated_bytes) OVER (PARTITION BY rank, process, device, pool ORDER BY position) AS most_used
  FROM memory_levels
),

step_ends AS (
  SELECT ends.*, device, pool
  FROM _memory_step_ends AS ends
  JOIN (SELECT DISTINCT rank, process, device, pool FROM levels) AS pools
    ON pools.rank = ends.rank AND pools.process IS NOT DISTINCT FROM ends.process
),

at_ends AS (
  SELECT step_ends.*, used, reserved, most_used, step_ends.pool IN ('APP', 'HAL') AS is_outer
  FROM step_ends
  ASOF JOIN levels ON levels.rank = step_ends.rank AND levels.pool = step_ends.pool
    AND levels.process IS NOT DISTINCT FROM step_ends.process AND levels.device IS NOT DISTINCT FROM step_ends.device
    AND position <= ended_at
),

series AS (
  SELECT
    rank, process, device, pool, step, turn, 'leak' AS kind, used AS shown,
    used - if(is_outer, coalesce(sum(reserved) FILTER (NOT is_outer) OVER (PARTITION BY rank, process, device, turn), 0), 0) AS level
  FROM at_ends
  UNION ALL
  SELECT rank, process, device, pool, step, turn, 'fragmentation', reserved, reserved - most_used FROM at_ends WHERE NOT is_outer
),

moves AS (
  SELECT
    *,
    level - lag(level) OVER in_order AS move,
    (row_number() OVER in_order - 1) / nullif(count(*) OVER own - 1, 0) AS progress
  FROM series
  WHERE level IS NOT NULL
  WINDOW own AS (PARTITION BY rank, process, device, pool, kind), in_order AS (own ORDER BY turn)
),

trends AS (
  SELECT
    rank, process, device, pool, kind,
    count(*) AS steps, min(step) AS first_step, max(step) AS last_step,
    arg_min(shown, turn) AS start_bytes, arg_max(shown, turn) AS end_bytes,
    sum(move) AS growth,
    count_if(move > 0) AS rises,
    -- Two rises are chance, or a reservation that is warming up, unless they are of use and alike.
    (rises >= 3 OR (kind = 'leak' AND pool != 'APP' AND steps = 3 AND min(move) >= (1 - getvariable('_growth_wobble')) * max(move)))
      AND -sum(least(move, 0)) <= getvariable('_growth_wobble') * growth
      AND sum(move) FILTER (progress > 0.5) >= getvariable('_late_growth_share') * growth AS is_rising,
    steps >= getvariable('_varying_steps') AND min(level) FILTER (progress >= 2 / 3) > max(level) FILTER (progress <= 1 / 3)
      AND median(level) FILTER (progress >= 2 / 3) - median(level) FILTER (progress > 1 / 3 AND progress < 2 / 3)
        >= getvariable('_late_growth_share') * growth AS is_drifting,
    growth > 0 AND (is_rising OR is_drifting) AS is_steady
  FROM moves
  GROUP BY rank, process, device, pool, kind
  HAVING steps >= 3
)

SELECT
  rank,
  process,
  device,
  pool,
  kind::VARCHAR AS kind,  -- What steady growth would be: a leak for use, fragmentation for the reservation.
  (is_steady IS true)::BOOLEAN AS is_steady,  -- It grows steadily.
  first_step::BIGINT AS first_step,  -- The step at whose end the level is first taken.
  last_step::BIGINT AS last_step,  -- The last whole step.
  start_bytes::BIGINT AS start_bytes,  -- In use, or reserved, when the first step ended.
  end_bytes::BIGINT AS end_bytes,  -- When the last one did.
  growth::BIGINT AS growth_bytes,  -- The growth between them that more use, or the pools inside, do not explain.
  (growth / (steps - 1))::BIGINT AS step_growth_bytes  -- The same for one step.
FROM trends
ORDER BY rank, process, device, pool, kind
