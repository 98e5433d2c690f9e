-- The time of a call of the run's longest kernels, to hold against other runs.
-- Needs: operator_steps
--
-- A kernel is the same in two runs if its cores, type, shapes and data types are. Where shapes are not recorded, or do not
-- give the work, the workload and the stage must be the same too. The median of the ranks that are not at fault stands for the run.
WITH counted AS (FROM _counted_steps),

calls AS (
  SELECT
    ops.*, nature = 'dense' AND input_shapes IS NOT NULL AS is_fixed_work, if(is_fixed_work, NULL, layout.stage) AS own_stage,
    ln(total_ns / calls) AS log_ns
  FROM operator_steps AS ops
  JOIN kernel_kinds USING (op_type)
  JOIN layout USING (rank)
  SEMI JOIN usual_steps('counted') AS usual ON usual.rank = ops.rank AND usual.step IS NOT DISTINCT FROM ops.step
  ANTI JOIN _meeting_kernels AS meetings ON meetings.name = op_type
  WHERE total_ns > 0 AND nature IN ('dense', 'attention') AND ops.rank NOT IN (SELECT rank FROM _found_faults WHERE cause = 'compute')
),

of_ranks AS (
  SELECT
    rank, op_type, input_shapes, input_types, is_fixed_work, own_stage, median(log_ns) AS log_ns, sum(total_ns) AS total_ns, count(*) AS steps,
    stddev(calls.log_ns) AS scatter
  FROM calls
  GROUP BY ALL
),

of_run AS (
  SELECT
    op_type, input_shapes, input_types, is_fixed_work, own_stage,
    quantile_disc(log_ns, 0.5) AS log_ns, sum(total_ns) / (SELECT sum(total_ns) FROM calls) AS share,
    median(scatter) / sqrt(sum(steps)) AS error
  FROM of_ranks
  GROUP BY op_type, input_shapes, input_types, is_fixed_work, own_stage
  QUALIFY row_number() OVER (PARTITION BY op_type ORDER BY share DESC, input_shapes, input_types, own_stage) <= getvariable('_shapes_kept')
)

SELECT
  md5_number_lower(json_array(
    (SELECT mode(cores ORDER BY cores) FROM _rank_cores), op_type, input_shapes, input_types, if(is_fixed_work, NULL, [workload, work]), own_stage
  ))::UBIGINT AS kernel,
  op_type,
  is_fixed_work::BOOLEAN AS is_fixed_work,
  log_ns::DOUBLE AS log_ns,
  share::DOUBLE AS share,  -- Of the time of all such kernels.
  error::DOUBLE AS error  -- The standard error of `log_ns`; NULL for one step.
FROM of_run, run_summaries
QUALIFY row_number() OVER (ORDER BY share DESC, op_type, input_shapes, input_types, own_stage) <= getvariable('_kernels_kept')
