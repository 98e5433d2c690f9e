-- Each operator against its chip's peaks, and whether compute, memory or latency bounds it.
-- Needs: operator_work or operator_profiles
--
-- A job's operators are placed by their shapes, a profiled launch by its counters, once for memory and once for L2.
-- Far from every roof, or without peaks, the busiest pipe decides. A point far above a roof is not under that roof, as
-- when tensors stay in L2, so its share is not known.
WITH pipes AS (
  SELECT op_type, input_shapes, input_types, arg_max(pipe, (total_ns, pipe)) AS pipe, sum(pipe_share * total_ns) / sum(total_ns) AS busy
  FROM _kernel_groups
  WHERE pipe_share IS NOT NULL AND input_shapes IS NOT NULL AND total_ns > 0
  GROUP BY ALL
),

shaped AS (
  SELECT
    op_type, input_shapes, input_types, flops, if(bool_and(moves_its_bytes), bytes, NULL) AS bytes, operator_work.peak_tflops AS peak, memory_gb_per_s AS bandwidth,
    sum(calls) AS calls, sum(total_ns) AS total_ns
  FROM operator_work
  LEFT JOIN chips USING (rank)
  WHERE input_shapes IS NOT NULL AND coalesce(flops, operator_work.bytes) IS NOT NULL AND core IS DISTINCT FROM 'AI_CPU'
  GROUP BY op_type, input_shapes, input_types, flops, operator_work.bytes, peak, bandwidth
),

points AS (
  SELECT *, 'memory' AS level FROM shaped LEFT JOIN pipes USING (op_type, input_shapes, input_types)
  UNION ALL BY NAME
  SELECT
    launch, op_name AS op_type, 1 AS calls, duration_ns AS total_ns, busiest_pipe AS pipe, pipe_share AS busy,
    round(tflops * duration_ns * 1000) AS flops,
    if(cube_flops > 0, peak_tflops * (1 + integers) * coalesce(mhz / rated_mhz, 1), NULL) AS peak,
    unnest(['memory', 'l2']) AS level, unnest([memory_bytes, l2_bytes]) AS bytes, unnest([memory_gb_per_s, l2_gb_per_s]) AS bandwidth
  FROM operator_profiles
  LEFT JOIN (SELECT launch, max(integer_share) AS integers FROM operator_cores GROUP BY launch) USING (launch)
  CROSS JOIN (SELECT * EXCLUDE (soc, rated_mhz) FROM chips LIMIT 1)
),

placed AS (
  SELECT
    *,
    flops * calls / nullif(total_ns, 0) / 1000 AS reached,
    bytes::DOUBLE * calls / nullif(total_ns, 0) AS moved,
    reached / peak AS compute_share,
    moved / bandwidth AS memory_share,
    greatest(compute_share, memory_share) AS nearest,
    if(nearest <= getvariable('_highest_roof_share'), nearest, NULL) AS roof_share
  FROM points
),

judged AS (
  SELECT
    *,
    if(launch IS NULL, nearest, max(nearest) OVER (PARTITION BY launch)) AS best,
    if(launch IS NULL, compute_share = nearest, max(compute_share) OVER (PARTITION BY launch) = best) AS is_compute
  FROM placed
)

SELECT
  op_type::VARCHAR AS op_type,  -- Operator type, or the name of a profiled launch.
  input_shapes,
  input_types,
  launch::BIGINT AS launch,  -- The row in `operator_profiles`; NULL for an operator of a job.
  level::VARCHAR AS level,  -- Where the bytes are counted: memory, or l2.
  calls,
  total_ns,
  flops::DOUBLE AS flops,  -- Of one call; NULL where shapes do not tell, as for vector kernels.
  bytes::BIGINT AS bytes,  -- Of one call; NULL where it touches only part of its tensors.
  (flops / nullif(bytes, 0))::DOUBLE AS intensity,  -- Operations a byte: the chart's x.
  reached::DOUBLE AS tflops,  -- Reached: the chart's y.
  moved::DOUBLE AS gb_per_s,  -- Bandwidth reached.
  peak::DOUBLE AS peak_tflops,  -- The cubes' peak for its data type; NULL for an unknown chip and for vector work.
  bandwidth::DOUBLE AS peak_gb_per_s,  -- Peak bandwidth of the level; NULL for an unknown chip.
  (reached / nullif(roof_share, 0))::DOUBLE AS roof_tflops,  -- The lower of the known roofs at its intensity.
  roof_share::DOUBLE AS roof_share,  -- Share of that roof reached; NULL if it would be far above 1.
  pipe::VARCHAR AS busiest_pipe,  -- NULL without pipe counters.
  busy::DOUBLE AS pipe_share,  -- Share of the cores' time for which it was busy.
  CASE
    -- Loads run ahead of a working cube and look busy, so past half a roof that roof says more than the pipe.
    WHEN best >= if(busy >= getvariable('good_score') AND pipe <> 'scalar' AND compute_share IS NOT NULL, 0.5, getvariable('good_score'))
      THEN if(is_compute, 'compute', 'memory')
    WHEN busy >= getvariable('good_score') THEN CASE WHEN pipe IN ('cube', 'vector') THEN 'compute' WHEN pipe = 'scalar' THEN 'latency' ELSE 'memory' END
    WHEN busy IS NOT NULL OR (compute_share IS NOT NULL AND memory_share IS NOT NULL) THEN 'latency'
  END::VARCHAR AS bound  -- compute, memory or latency; NULL where neither peaks nor counters tell.
FROM judged
ORDER BY total_ns DESC, op_type, input_shapes, launch, level DESC
