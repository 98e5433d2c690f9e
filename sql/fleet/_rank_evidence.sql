-- How much each run speaks for or against each rank's machine, cause by cause, as the logarithm of a likelihood ratio.
-- Scope: lake
-- Needs: _placements
--
-- For kernels it weighs a device that is twice `_least_device_excess` slow against a sound one, given how that workload's
-- runs scatter. A rank without peers, or on a run's only host, is also held against other runs under the same software.
-- A rank that is named at fault is evidence without bound, which `suspicions` caps.
WITH paces AS (
  SELECT run, log_excess AS pace, is_slow
  FROM _run_paces
  SEMI JOIN (SELECT run FROM _rank_signs GROUP BY run HAVING count(DISTINCT host) = 1 AND count(host) = count(*)) USING (run)
  WHERE is_fixed_work AND earlier_software IS NULL
),

measured AS MATERIALIZED (
  SELECT
    * EXCLUDE (peers, slow_peers), pace IS NOT NULL AND (log_excess IS NULL OR is_slow) AS is_by_history,
    if(is_by_history, coalesce(log_excess, 0) + pace, log_excess) AS excess
  FROM _placements
  LEFT JOIN paces USING (run)
),

-- About each device's own mean, which a slow device leaves as it is. Large values are faults, or their peers'.
residuals AS (
  SELECT series, is_by_history, excess - avg(excess) OVER own AS residual, 1 - 1 / count(*) OVER own AS freedom
  FROM measured
  WHERE abs(excess) < getvariable('_class_gap_share') AND 'compute' NOT IN failed
  WINDOW own AS (PARTITION BY host, device, is_by_history)
),

scatters AS (
  SELECT series, is_by_history, grouping(series) = 1 AS is_of_all, sqrt(sum(residual ** 2) / nullif(sum(freedom), 0)) AS scatter
  FROM residuals
  GROUP BY GROUPING SETS ((series, is_by_history), (is_by_history))
  HAVING sum(freedom) >= getvariable('_least_residuals') OR is_of_all
),

weighed AS MATERIALIZED (
  SELECT
    measured.*,
    greatest(coalesce(own.scatter, pooled.scatter, getvariable('_chip_scatter')), if(is_by_history, getvariable('_history_scatter'), getvariable('_least_run_scatter'))) AS scatter
  FROM measured
  LEFT JOIN (FROM scatters WHERE NOT is_of_all) AS own USING (series, is_by_history)
  LEFT JOIN (FROM scatters WHERE is_of_all) AS pooled USING (is_by_history)
),

-- What the devices' means scatter by beyond their noise is how they differ for good. The faster side shows it, on which
-- one value in six is a standard deviation below the median.
margin AS (
  SELECT greatest(getvariable('_least_device_excess'), if(
    count(*) >= getvariable('_least_spread_devices'),
    getvariable('_device_spreads') * sqrt(greatest((quantile_cont(mean, 0.5) - quantile_cont(mean, 0.16)) ** 2 - avg(variance), 0)),
    0
  )) AS margin
  FROM (
    SELECT sum(excess / scatter ** 2) / sum(scatter ** -2) AS mean, 1 / sum(scatter ** -2) AS variance
    FROM weighed
    WHERE excess IS NOT NULL
    GROUP BY host, device
    HAVING count(*) > 1
  )
),

-- Only a cause that some run has named can make a suspect.
signs AS (
  SELECT run, place, series, rank, host, device, 'compute' AS cause, excess, 'compute' IN failed AS is_at_fault,
    if(is_at_fault, 'inf'::DOUBLE, 2 * margin * (excess - margin) / scatter ** 2) AS evidence
  FROM weighed, margin
  WHERE evidence IS NOT NULL
  UNION ALL
  SELECT run, place, series, rank, host, device, cause, NULL, cause IN failed AS is_at_fault, if(is_at_fault, 'inf', '-inf')::DOUBLE
  FROM (SELECT *, unnest(tested) AS cause FROM _placements)
  WHERE cause <> 'compute' AND cause IN (SELECT unnest(failed) FROM _placements)
)

SELECT
  run,
  place,
  series,
  rank,
  host,
  device,
  cause::VARCHAR AS cause,
  excess::DOUBLE AS log_excess,
  is_at_fault::BOOLEAN AS is_at_fault,
  evidence::DOUBLE AS evidence,
  is_the_jobs::BOOLEAN AS is_the_jobs  -- It was slow here, but that rank usually is, wherever it runs.
FROM less_the_jobs_own('signs')
