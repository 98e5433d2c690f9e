-- Each system counter of each device over the whole capture. Rates are summed over the device's units.
-- Scope: rank
-- Grain: rank, module, metric, unit
-- Needs: _system_readings
SELECT
  rank,
  module,
  metric,
  unit,
  count(time_ns)::BIGINT AS samples,  -- How many samples; 0 where the dump holds only its own figure for the capture.
  avg(value)::DOUBLE AS mean,  -- Mean of the samples, in `unit`.
  (min(value) FILTER (time_ns IS NOT NULL))::DOUBLE AS lowest,  -- The lowest sample.
  (max(value) FILTER (time_ns IS NOT NULL))::DOUBLE AS highest  -- The highest sample.
FROM _system_readings
GROUP BY rank, module, metric, unit
ORDER BY rank, module, metric
