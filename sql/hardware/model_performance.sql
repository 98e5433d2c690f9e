-- The model performance report: throughput, use of cores and pipes, tiling, and a verdict. Sums are over all ranks.
-- Needs: _kernel_groups
--
-- The chip is well used if kernels keep their busiest pipe busy, scalar work aside. Tiling is sound if they read
-- little more than their inputs, which only the Memory counters show.
WITH kernel_sums AS (
  SELECT
    sum(calls) AS calls, sum(total_ns) AS task_ns, sum(core_ns * calls) AS aicore_ns,
    sum(core_ns * calls) FILTER (pipe_ns IS NOT NULL) AS counted_ns,
    [
      sum(pipe_ns[1] * calls), sum(pipe_ns[2] * calls), sum(pipe_ns[3] * calls), sum(pipe_ns[4] * calls),
      sum(pipe_ns[5] * calls), sum(pipe_ns[6] * calls), sum(pipe_ns[7] * calls)
    ] AS pipes,
    sum(list_max(pipe_ns[:2] || pipe_ns[4:]) * calls) / nullif(counted_ns, 0) AS chip_score,
    sum(blocks * total_ns) FILTER (blocks > 0) / nullif(sum(total_ns) FILTER (blocks > 0), 0) AS mean_blocks,
    sum(total_ns * blocks / (ceil(blocks / cores) * cores)) FILTER (blocks > 0)
      / nullif(sum(total_ns) FILTER (blocks > 0 AND cores IS NOT NULL), 0) AS block_use
  FROM (SELECT *, cores_for(core, cube_cores, vector_cores) AS cores FROM _kernel_groups LEFT JOIN chips USING (rank))
),

work AS (
  SELECT
    sum(flops * calls) AS flops, sum(flops * calls) / nullif(sum(total_ns) FILTER (flops IS NOT NULL), 0) / 1000 AS cube_tflops,
    sum(bytes::DOUBLE * calls) FILTER (moves_its_bytes) / nullif(sum(total_ns) FILTER (moves_its_bytes), 0) AS gb_per_s
  FROM operator_work
),

steps AS (
  SELECT sum(total_ns) / sum(steps) AS step_ns, sum(computing_ns) / nullif(sum(total_ns), 0) AS busy FROM _rank_budgets WHERE is_counted
),

traffic AS (
  SELECT
    sum(vector_flops) / nullif(sum(vector_ns), 0) / 1000 AS vector_tflops,
    sum(read_bytes) / nullif(sum(input_bytes), 0) AS reads, sum(written_bytes) / nullif(sum(output_bytes), 0) AS writes
  FROM _counted_work
),

judged AS (
  SELECT *, if(reads > 0, least(1, 1 / reads), NULL) AS tiling_score FROM kernel_sums, work, steps, traffic
)

SELECT
  CASE
    WHEN least(chip_score, tiling_score) < getvariable('good_score') THEN 'poor'
    WHEN chip_score IS NOT NULL THEN 'good'
    ELSE 'unknown'
  END::VARCHAR AS verdict,  -- good, poor, or unknown without pipe counters. It judges the kernels, not the time between them.
  step_ns::BIGINT AS step_ns,  -- Mean running time of a step; the whole capture where there are no steps.
  (1e9 / nullif(step_ns, 0))::DOUBLE AS steps_per_s,  -- Throughput.
  busy::DOUBLE AS computing_share,  -- Of a step, the part in which a kernel runs.
  calls,
  task_ns::BIGINT AS task_ns,  -- Summed duration of the compute kernels.
  aicore_ns::BIGINT AS aicore_ns,  -- The part of it on AI Cores.
  flops::DOUBLE AS cube_flops,  -- Of products, attention and convolutions, from their shapes.
  cube_tflops::DOUBLE AS cube_tflops,  -- Reached while those ran.
  vector_tflops::DOUBLE AS vector_tflops,  -- Reached by vector kernels; needs the ArithmeticUtilization counters.
  gb_per_s::DOUBLE AS gb_per_s,  -- Size of inputs and outputs over kernel time, of the kernels that touch all of theirs.
  mean_blocks::DOUBLE AS mean_blocks,  -- Blocks of a kernel, weighted by time.
  block_use::DOUBLE AS block_use,  -- Share of the cores that those blocks fill; NULL for an unknown chip.
  (pipes[1] / nullif(counted_ns, 0))::DOUBLE AS cube_share,  -- Of AI Core time, that spent multiplying matrices.
  (pipes[2] / nullif(counted_ns, 0))::DOUBLE AS vector_share,  -- In vector instructions.
  (pipes[3] / nullif(counted_ns, 0))::DOUBLE AS scalar_share,  -- In scalar instructions.
  (pipes[4] / nullif(counted_ns, 0))::DOUBLE AS mte1_share,  -- Moving L1 to L0.
  (pipes[5] / nullif(counted_ns, 0))::DOUBLE AS mte2_share,  -- Loading from memory.
  (pipes[6] / nullif(counted_ns, 0))::DOUBLE AS mte3_share,  -- Storing to memory.
  (pipes[7] / nullif(counted_ns, 0))::DOUBLE AS fixpipe_share,  -- Writing the cube's results out.
  busiest_of(pipes)::VARCHAR AS bounding_pipe,  -- The busiest of them.
  chip_score::DOUBLE AS chip_score,  -- Share of AI Core time in each kernel's busiest pipe, scalar aside.
  reads::DOUBLE AS read_redundancy,  -- Bytes read over the size of the inputs; needs the Memory counters and shapes.
  writes::DOUBLE AS write_redundancy,  -- Bytes written over the size of the outputs.
  tiling_score::DOUBLE AS tiling_score,  -- 1 over `read_redundancy`, at most 1.
  CASE
    WHEN tiling_score >= getvariable('good_score') THEN 'sound'
    WHEN tiling_score IS NOT NULL THEN 'redundant'
    ELSE 'unknown'
  END::VARCHAR AS tiling  -- sound, redundant or unknown.
FROM judged
