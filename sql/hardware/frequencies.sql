-- How long each device ran at each AI Core frequency, and what a lowered one cost.
-- Grain: rank, mhz
-- Needs: system_samples
--
-- A sample holds until the next. Where the dump gives no rated frequency, the job's highest stands for it.
-- Of a chip with several dies, the slowest counts: a kernel runs on all of them.
WITH samples AS (
  SELECT rank, time_ns, value, instance, avg(value) OVER (PARTITION BY rank, instance) AS mean_mhz
  FROM system_samples
  WHERE module = 'ai_core' AND metric = 'frequency' AND time_ns IS NOT NULL
),

slowest_dies AS (
  SELECT *, max(value) OVER () AS highest_mhz FROM samples QUALIFY dense_rank() OVER (PARTITION BY rank ORDER BY mean_mhz, instance) = 1
),

spans AS MATERIALIZED (
  SELECT
    rank, value AS mhz, time_ns AS start_ns,
    lead(time_ns, 1, time_ns) OVER (PARTITION BY rank ORDER BY time_ns) AS end_ns,
    coalesce(rated_mhz, highest_mhz) AS full_mhz,
    mhz < 0.99 * full_mhz AS is_lowered
  FROM slowest_dies
  JOIN ranks USING (rank)
),

computed AS (
  SELECT spans.rank, mhz, sum(duration_ns) AS computing_ns
  FROM (FROM activity SEMI JOIN (FROM spans WHERE is_lowered) USING (rank) WHERE state IN ('computing', 'overlapped')) AS busy
  ASOF JOIN spans ON spans.rank = busy.rank AND spans.start_ns <= busy.start_ns
  WHERE is_lowered
  GROUP BY ALL
),

levels AS (
  SELECT rank, mhz, full_mhz, is_lowered, sum(end_ns - start_ns) AS duration_ns FROM spans GROUP BY ALL
)

SELECT
  rank,
  mhz::DOUBLE AS mhz,  -- The frequency.
  full_mhz::DOUBLE AS rated_mhz,  -- What it should be.
  CASE
    WHEN NOT is_lowered THEN 'rated'
    WHEN mhz = 800 AND coalesce(computing_ns, 0) <= duration_ns / 2 THEN 'idle'
    ELSE 'throttled'
  END::VARCHAR AS state,  -- rated; idle, the 800 MHz of a device with little to do; or throttled.
  duration_ns,
  computing_ns::BIGINT AS computing_ns,  -- Kernel time at a lowered frequency.
  (computing_ns * (1 - mhz / full_mhz))::BIGINT AS extra_ns  -- What those kernels would save at the rated one, at most.
FROM levels
LEFT JOIN computed USING (rank, mhz)
ORDER BY rank, mhz
