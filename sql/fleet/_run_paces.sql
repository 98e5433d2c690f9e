-- How much longer than usual each run's kernels take as a whole. It is the median operator type, so that one slow type does not count.
-- Scope: lake
-- Needs: _operator_paces
SELECT
  run,
  median(log_excess)::DOUBLE AS log_excess,
  (
    median(log_excess) > greatest(ln(1 + getvariable('slower_than_usual_share')), beyond_chance(1) * median(scatter))
  )::BOOLEAN AS is_slow,
  bool_or(is_fixed_work)::BOOLEAN AS is_fixed_work,
  quantile_disc(usual_runs, 0.5)::BIGINT AS usual_runs,
  any_value(software)::VARCHAR AS software,
  if(2 * count(earlier_software) > count(*), min(earlier_software), NULL)::VARCHAR AS earlier_software
FROM _operator_paces
GROUP BY run
HAVING count(*) >= getvariable('_least_pace_types')
