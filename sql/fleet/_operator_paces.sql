-- Each operator type's time in each run, against what the same kernels usually take.
-- Scope: lake
--
-- A kernel has a usual time on each chip under each version of the software: the median of the runs near its faster quarter, which
-- holds while up to three in four are slow. An earlier version's counts instead where that was clearly shorter, or is all there is.
WITH times AS MATERIALIZED (
  SELECT _run_kernels.*, place, hash(chip, software) AS version, chip, software
  FROM _run_kernels
  JOIN (SELECT run, software FROM run_summaries) USING (run)
  JOIN _run_series USING (run)
),

samples AS (
  SELECT
    kernel, version, any_value(chip) AS chip, any_value(software) AS software, min(place) AS since, count(*) AS runs, list(log_ns) AS all_ns,
    quantile_disc(log_ns, 0.25) + getvariable('slower_than_usual_share') AS slow_ns,
    -- Both give a normal distribution's standard deviation. Slow runs widen the first if most are, and the second if they alternate.
    least(quantile_disc(log_ns, 0.4) - quantile_disc(log_ns, 0.1), quantile_disc(move, 0.5) / 0.95) AS scatter
  FROM (SELECT *, abs(log_ns - lag(log_ns) OVER (PARTITION BY kernel, version ORDER BY place)) AS move FROM times)
  GROUP BY kernel, version
),

usuals AS (
  SELECT
    kernel, version, runs,
    {'log_ns': list_median([ns FOR ns IN all_ns IF ns <= slow_ns + 2 * scatter]), 'scatter': scatter, 'runs': runs, 'software': software} AS own,
    min(own) FILTER (runs >= getvariable('_least_usual_runs') - 1) OVER (
      PARTITION BY kernel, chip ORDER BY since ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ) AS earlier
  FROM samples
),

compared AS (
  SELECT
    times.*,
    earlier.log_ns < own.log_ns - getvariable('slower_than_usual_share') OR runs < getvariable('_least_usual_runs') AS is_by_earlier,
    if(is_by_earlier, earlier, own) AS usual
  FROM times
  JOIN usuals USING (kernel, version)
  WHERE usual IS NOT NULL
)

SELECT
  run,
  op_type,
  bool_and(is_fixed_work)::BOOLEAN AS is_fixed_work,
  sum(share)::DOUBLE AS share,
  ln(sum(share) / sum(share * exp(usual.log_ns - log_ns)))::DOUBLE AS log_excess,
  (sum(share * greatest(usual.scatter, error)) / sum(share))::DOUBLE AS scatter,
  min(usual.runs - (is_by_earlier IS NOT true)::INTEGER)::BIGINT AS usual_runs,
  any_value(software)::VARCHAR AS software,
  min(usual.software) FILTER (is_by_earlier)::VARCHAR AS earlier_software  -- NULL where it is held against its own software.
FROM compared
GROUP BY run, op_type
