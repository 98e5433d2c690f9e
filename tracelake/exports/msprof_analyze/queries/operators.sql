-- name: ComputeOpAllRankStats
SELECT coalesce(op_type, 'N/A') AS OpType, coalesce(core, 'N/A') AS TaskType, unnest(spread(duration_ns))
FROM kernels
WHERE NOT is_communication
GROUP BY op_type, core
ORDER BY sum(duration_ns) DESC

-- name: ComputeOpPerRankStatsByOpType
SELECT coalesce(op_type, 'N/A') AS OpType, coalesce(core, 'N/A') AS TaskType, unnest(spread(duration_ns)), rank AS "Rank"
FROM kernels
WHERE NOT is_communication
GROUP BY op_type, core, rank
ORDER BY sum(duration_ns) DESC

-- name: ComputeOpPerRankStatsByOpName
SELECT
  name AS OpName, coalesce(op_type, 'N/A') AS OpType, coalesce(core, 'N/A') AS TaskType, quoted(input_shapes) AS InputShapes,
  unnest(spread(duration_ns)), rank AS "Rank"
FROM kernels
WHERE NOT is_communication
GROUP BY name, op_type, core, input_shapes, rank
ORDER BY sum(duration_ns) DESC

-- name: _api_calls
SELECT calls.rank, name, duration_ns
FROM api_calls AS calls
LEFT JOIN (FROM steps WHERE getvariable('step_id') IS NOT NULL) AS chosen ON chosen.rank = calls.rank
WHERE getvariable('step_id') IS NULL OR calls.start_ns BETWEEN chosen.start_ns AND chosen.end_ns

-- name: CannApiSumRank
SELECT
  name,
  round(100 * sum(duration_ns) / sum(sum(duration_ns)) OVER (PARTITION BY rank), 2) AS durationRatio,
  sum(duration_ns)::BIGINT AS totalTimeNs,
  count(*) AS totalCount,
  round(avg(duration_ns), 1) AS averageNs,
  min(duration_ns)::DOUBLE AS minNs,
  round(quantile_cont(duration_ns, 0.25), 1) AS Q1Ns,
  quantile_cont(duration_ns, 0.5) AS medNs,
  round(quantile_cont(duration_ns, 0.75), 1) AS Q3Ns,
  max(duration_ns)::DOUBLE AS maxNs,
  round(stddev_pop(duration_ns), 1) AS stdev,
  rank
FROM _api_calls
GROUP BY rank, name
ORDER BY rank, totalTimeNs DESC

-- name: CannApiSum
WITH extremes AS (
  SELECT
    name,
    string_agg(rank::VARCHAR, ', ' ORDER BY rank) FILTER (is_least) AS minRank,
    string_agg(rank::VARCHAR, ', ' ORDER BY rank) FILTER (is_most) AS maxRank
  FROM (
    SELECT *, minNs = min(minNs) OVER (PARTITION BY name) AS is_least, maxNs = max(maxNs) OVER (PARTITION BY name) AS is_most
    FROM CannApiSumRank
  )
  GROUP BY name
)

SELECT
  name,
  round(100 * sum(duration_ns) / sum(sum(duration_ns)) OVER (), 1) AS timeRatio,
  sum(duration_ns)::BIGINT AS totalTimeNs,
  count(*) AS totalCount,
  round(avg(duration_ns), 1) AS averageNs,
  quantile_cont(duration_ns, 0.25) AS Q1Ns,
  quantile_cont(duration_ns, 0.5) AS medNs,
  quantile_cont(duration_ns, 0.75) AS Q3Ns,
  min(duration_ns)::DOUBLE AS minNs,
  max(duration_ns)::DOUBLE AS maxNs,
  round(stddev_samp(duration_ns), 1) AS stdev,
  minRank,
  maxRank
FROM _api_calls
JOIN extremes USING (name)
GROUP BY name, minRank, maxRank
ORDER BY totalTimeNs DESC

-- name: EPTokensSummary
SELECT rank, coalesce(array_to_string(members, ','), '') AS epRanks, sum(tokens)::BIGINT AS inputShapesSummary
FROM expert_loads
GROUP BY ALL
ORDER BY rank

-- name: TopEPTokensInfo
SELECT epRanks, max(inputShapesSummary) - min(inputShapesSummary) AS tokensDiff
FROM EPTokensSummary
GROUP BY epRanks
ORDER BY tokensDiff DESC, epRanks
LIMIT 20

-- name: _regions
-- Repeats of a name within a step are numbered.
SELECT
  rank,
  coalesce(step, 0) AS step,
  path || if(count(*) OVER alike > 1, '_' || (row_number() OVER (alike ORDER BY start_ns) - 1), '') AS name,
  duration_ns::DOUBLE AS host_ns,
  device_duration_ns::DOUBLE AS device_ns
FROM marked_regions
WINDOW alike AS (PARTITION BY rank, step, path)

-- name: MSTXMarkStats
WITH shares AS (
  SELECT
    *,
    100 * host_ns / nullif(sum(host_ns) OVER (PARTITION BY rank), 0) AS host_share,
    100 * device_ns / nullif(sum(device_ns) OVER (PARTITION BY rank), 0) AS device_share
  FROM _regions
)

SELECT
  row_number() OVER (ORDER BY host_share DESC, rank, step, name) - 1 AS "index",
  name AS "Name",
  host_ns AS FrameworkDurationNs,
  host_share AS "FrameworkDurationRatio(%)",
  host_ns AS CannDurationNs,
  host_share AS "CannDurationRatio(%)",
  device_ns AS DeviceDurationNs,
  device_share AS "DeviceDurationRatio(%)",
  rank AS "Rank",
  step AS StepId
FROM shares
ORDER BY "index"

-- name: _region_spreads
SELECT
  side, name AS "Name", count(*) AS "Count", avg(ns) AS MeanNs, stddev_samp(ns) AS StdNs,
  min(ns) AS MinNs, arg_min(rank, (ns, rank)) AS MinRank,
  quantile_cont(ns, 0.25) AS Q1Ns, quantile_cont(ns, 0.5) AS MedianNs, quantile_cont(ns, 0.75) AS Q3Ns,
  max(ns) AS MaxNs, arg_max(rank, (ns, -rank)) AS MaxRank, sum(ns) AS SumNs,
  coalesce(100 * (MaxNs - Q3Ns) / nullif(SumNs, 0), 0) AS "Dispersion(%)",
  step AS StepId
FROM _regions UNPIVOT (ns FOR side IN (host_ns, device_ns))
GROUP BY side, name, step
ORDER BY step, "Dispersion(%)" DESC

-- name: MSTXAllFrameworkStats
FROM MSTXAllCannStats

-- name: MSTXAllCannStats
SELECT * EXCLUDE (side) FROM _region_spreads WHERE side = 'host_ns'

-- name: MSTXAllDeviceStats
SELECT * EXCLUDE (side) FROM _region_spreads WHERE side = 'device_ns'

-- name: _kernel_work
-- A range `<flops>-<name>` of the domain mfu_flops gives its FLOPs to the longest kernel that it launched.
WITH ranges AS (
  SELECT rank, start_ns, start_ns + duration_ns AS end_ns, TRY_CAST(split_part(name, '-', 1) AS DOUBLE) AS flops,
    name[strpos(name, '-') + 1:] AS label
  FROM marks
  WHERE domain = 'mfu_flops' AND flops > 0
),

marked AS (
  SELECT kernels.rank, arg_max(kernel_id, duration_ns) AS kernel_id, ranges.flops AS marked_flops, label
  FROM kernels
  ASOF JOIN ranges ON ranges.rank = kernels.rank AND ranges.start_ns <= launch_ns
  WHERE launch_ns <= end_ns AND NOT is_communication
  GROUP BY kernels.rank, ranges.start_ns, ranges.flops, label
),

shapes AS (
  SELECT rank, op_type, hf32, input_shapes, input_types, input_formats, output_shapes, max(flops) AS flops, max(peak_tflops) AS peak
  FROM operator_work
  WHERE flops IS NOT NULL
  GROUP BY ALL
)

SELECT
  kernels.rank, kernels.kernel_id, name, start_ns, duration_ns, kernels.input_shapes, kernels.output_shapes,
  coalesce(label, kernels.op_type) AS label,
  coalesce(marked_flops, flops) AS work,
  if(flops IS NULL, chips.peak_tflops, peak) AS peak_tflops,
  work / nullif(duration_ns, 0) / 1000 AS tflops
FROM kernels
LEFT JOIN marked ON marked.rank = kernels.rank AND marked.kernel_id = kernels.kernel_id
LEFT JOIN chips ON chips.rank = kernels.rank
LEFT JOIN shapes ON shapes.rank = kernels.rank AND shapes.op_type = kernels.op_type
  AND shapes.input_shapes = kernels.input_shapes AND shapes.output_shapes = kernels.output_shapes
  AND shapes.input_types IS NOT DISTINCT FROM kernels.input_types AND shapes.hf32 IS NOT DISTINCT FROM kernels.hf32
  AND shapes.input_formats IS NOT DISTINCT FROM kernels.input_formats
WHERE work IS NOT NULL

-- name: OperatorMFU
SELECT
  rank AS rank_id, operator AS op_name, name AS kernel_name, start_ns AS "kernel_start(ns)",
  start_ns + duration_ns AS "kernel_end(ns)", duration_ns AS "kernel_duration(ns)", round(tflops / peak_tflops, 4) AS mfu,
  tflops AS actual_tflops, peak_tflops AS chip_peak_tflops, work AS flops, label AS flops_op_name,
  quoted(input_shapes) AS input_shapes, quoted(output_shapes) AS output_shapes
FROM _kernel_work
LEFT JOIN kernel_origins USING (rank, kernel_id)
ORDER BY rank, start_ns

-- name: _module_rows
WITH calls AS (
  SELECT
    rank, module, is_backward, operator, module_call_id, operator_ns,
    string_agg(kernels.name, ',' ORDER BY kernel_id) AS kernels,
    sum(kernels.duration_ns) AS total_ns,
    sum(work / peak_tflops) / 1000 AS at_peak_ns,
    sum(kernels.duration_ns) FILTER (peak_tflops IS NOT NULL) AS rated_ns
  FROM kernel_origins
  JOIN kernels USING (rank, kernel_id)
  LEFT JOIN _kernel_work USING (rank, kernel_id)
  WHERE module IS NOT NULL AND NOT is_communication
  GROUP BY ALL
),

placed AS (
  SELECT *, row_number() OVER (PARTITION BY rank, module_call_id, is_backward ORDER BY operator_ns) AS place FROM calls
)

SELECT
  rank, module, is_backward, operator, kernels,
  count(*) AS calls, sum(total_ns)::BIGINT AS total_ns, min(operator_ns) AS first_ns, sum(at_peak_ns) / sum(rated_ns) AS mfu
FROM placed
GROUP BY rank, module, is_backward, operator, kernels, place

-- name: ModuleStatistic
SELECT
  parent_module(module) AS parentModule, last_module(module, is_backward) AS module, operator AS opName, kernels AS kernelList,
  total_ns AS "totalKernelDuration(ns)", total_ns / calls AS "avgKernelDuration(ns)", calls AS opCount, rank AS rankID
FROM _module_rows
ORDER BY rank, first_ns

-- name: ModuleMFU
SELECT
  rank AS rank_id, parent_module(module) AS parent_module, last_module(module, is_backward) AS module, operator AS op_name,
  kernels AS kernel_list, total_ns AS "total_kernel_duration(ns)", total_ns / calls AS "avg_kernel_duration(ns)",
  calls AS op_count, format('{:.2f}%', 100 * mfu) AS avg_mfu
FROM _module_rows
ORDER BY rank, first_ns
