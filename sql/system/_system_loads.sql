-- How full each part with a known capacity was.
-- Scope: rank
-- Grain: rank, module, metric
-- Needs: _system_readings
--
-- The AI Core is left out: keeping it busy is the aim.
WITH loads AS (
  SELECT rank, module, metric, value AS used
  FROM _system_readings
  WHERE metric LIKE '%utilization' AND unit = 'share' AND module NOT IN ('ai_core', 'ai_vector_core')
  UNION ALL
  SELECT rank, module, 'bandwidth', sum(value) / coalesce(any_value(memory_gb_per_s), nullif(getvariable('hbm_peak_gb_per_s'), 0), 1600) / 1e9
  FROM _system_readings
  LEFT JOIN chips USING (rank)
  WHERE module = 'hbm' AND metric IN ('read_bandwidth', 'write_bandwidth')
  GROUP BY rank, module, time_ns
  UNION ALL
  SELECT
    rank, module, metric[:2] || '_bandwidth',
    sum(value) / if(module = 'hccs', getvariable('hccs_peak_gb_per_s'), getvariable('pcie_peak_gb_per_s')) / 1e9
  FROM _system_readings
  WHERE module IN ('hccs', 'pcie') AND metric LIKE '_x%bandwidth'
  GROUP BY rank, module, metric[:2], time_ns
)

SELECT
  rank,
  module::VARCHAR AS module,
  metric::VARCHAR AS metric,
  avg(used)::DOUBLE AS mean_share,
  avg((used >= getvariable('saturation_share'))::INTEGER)::DOUBLE AS saturated_share
FROM loads
GROUP BY rank, module, metric
