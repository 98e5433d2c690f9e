-- Runs whose kernels, all or of one operator type, take longer than the same kernels do in other runs on that chip.
-- Scope: lake
-- Grain: run, op_type
-- Needs: _operator_paces
WITH slow AS (
  SELECT run, log_excess, is_fixed_work, usual_runs, software, earlier_software, 1 AS share FROM _run_paces WHERE is_slow
  UNION ALL BY NAME
  SELECT types.*
  FROM _operator_paces AS types
  LEFT JOIN _run_paces AS whole USING (run)
  WHERE types.log_excess - greatest(whole.log_excess, 0) > greatest(ln(1 + getvariable('_unusual_operator_share')), beyond_chance(getvariable('_kernels_kept')) * scatter)
    AND share * (1 - exp(-types.log_excess)) > getvariable('_least_operator_share')
)

SELECT
  run,
  op_type::VARCHAR AS op_type,  -- NULL where it is all kernels.
  (exp(log_excess) - 1)::DOUBLE AS excess,  -- Share by which they take longer than usual.
  (share * (1 - exp(-log_excess)))::DOUBLE AS lost_share,  -- The extra time, as a share of the run's kernels.
  is_fixed_work::BOOLEAN AS is_fixed_work,  -- Their shapes give their work. Else larger inputs would look the same.
  usual_runs::BIGINT AS usual_runs,  -- The other runs that the usual time comes from.
  software::VARCHAR AS software,  -- As in `run_summaries`.
  earlier_software::VARCHAR AS earlier_software  -- The versions under which they were faster; NULL where those are its own.
FROM slow
ORDER BY run, lost_share DESC, op_type
