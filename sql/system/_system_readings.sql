-- Each sampled counter for the device as a whole: rates are summed over its units, and the rest is averaged.
-- Scope: rank
-- Needs: system_samples
--
-- Every dump has frequencies, and levels cannot be compared. Without other samples, no system model runs.
SELECT
  rank,
  module,
  metric,
  unit,
  time_ns,
  CASE
    WHEN unit IN ('bytes/s', 'packets/s') THEN sum(value)
    -- One bad or full port must not hide behind idle ones.
    WHEN module IN ('nic', 'roce') THEN max(value)
    ELSE avg(value)
  END::DOUBLE AS value
FROM system_samples
WHERE unit NOT IN ('MHz', 'level') AND module NOT LIKE '%process' AND metric NOT LIKE 'function%' AND isfinite(value)
GROUP BY rank, module, metric, unit, time_ns
