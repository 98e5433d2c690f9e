-- Each system counter of each device in each step. A NULL step holds the samples taken outside every step.
-- Scope: rank
-- Grain: rank, step, module, metric, unit
-- Needs: _system_readings
WITH placed AS (
  SELECT readings.*, if(time_ns <= end_ns, step, NULL) AS step
  FROM (FROM _system_readings WHERE time_ns IS NOT NULL) AS readings
  ASOF LEFT JOIN _step_windows AS windows ON windows.rank = readings.rank AND windows.start_ns <= readings.time_ns
)

SELECT
  rank,
  step,
  module::VARCHAR AS module,  -- Part sampled.
  metric::VARCHAR AS metric,  -- What was measured.
  unit::VARCHAR AS unit,  -- Unit of the figures.
  count(*)::BIGINT AS samples,  -- How many samples.
  avg(value)::DOUBLE AS mean,  -- Their mean.
  min(value)::DOUBLE AS lowest,  -- The lowest.
  max(value)::DOUBLE AS highest  -- The highest.
FROM placed
GROUP BY rank, step, module, metric, unit
ORDER BY rank, step, module, metric
