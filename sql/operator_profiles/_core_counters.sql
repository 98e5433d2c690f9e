-- The counters of each core of a profiled launch, side by side.
-- Needs: operator_counters
SELECT
  launch, block, core,
  list(counter ORDER BY counter)::VARCHAR[] AS names,
  list(value ORDER BY counter)::DOUBLE[] AS readings,
  coalesce(
    1000 * max(value) FILTER (counter = 'time_us'), 1000 * max(value / nullif(mhz, 0)) FILTER (counter = 'total_cycles')
  )::DOUBLE AS core_ns
FROM operator_counters
JOIN operator_launches USING (launch)
GROUP BY launch, block, core
