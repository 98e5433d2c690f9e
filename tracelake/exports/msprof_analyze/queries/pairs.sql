-- name: ClusterTimeCompareSummary
WITH measures(part, measure, place) AS (
  VALUES
    ('host_step_ns', 'stepTime', 0), ('step_ns', 'stepTime', 1), ('computing_ns', 'computation', 0),
    ('exposed_communication_ns', 'communicationNotOverlapComputation', 0), ('overlapped_ns', 'communicationOverlapComputation', 0),
    ('communication_ns', 'communication', 0), ('free_ns', 'free', 0), ('wait_ns', 'communicationWaitStageTime', 0),
    ('transfer_ns', 'communicationTransmitStageTime', 0), ('copy_ns', 'memory', 0),
    ('exposed_copy_ns', 'memoryNotOverlapComputationCommunication', 0)
),

changes AS (
  SELECT
    rank, step, measure,
    if(part = 'free_ns', greatest(new_ns - coalesce(max(new_ns) FILTER (part = 'exposed_copy_ns') OVER parts, 0), 0), new_ns) AS after_ns,
    if(part = 'free_ns', greatest(base_ns - coalesce(max(base_ns) FILTER (part = 'exposed_copy_ns') OVER parts, 0), 0), base_ns) AS before_ns
  FROM step_changes
  JOIN measures USING (part)
  WINDOW parts AS (PARTITION BY rank, step)
  -- The host's step where both runs have it.
  QUALIFY row_number() OVER (PARTITION BY rank, step, measure ORDER BY change_ns IS NULL, place) = 1
),

figures AS (
  SELECT
    rank, step, measure || unnest(['', 'Base', 'Diff']) AS name, us(unnest([after_ns, before_ns, after_ns - before_ns])) AS figure
  FROM changes
)

FROM figures PIVOT (any_value(figure) FOR name IN (
  stepTime, stepTimeBase, stepTimeDiff, computation, computationBase, computationDiff,
  communicationNotOverlapComputation, communicationNotOverlapComputationBase, communicationNotOverlapComputationDiff,
  communicationOverlapComputation, communicationOverlapComputationBase, communicationOverlapComputationDiff,
  communication, communicationBase, communicationDiff, free, freeBase, freeDiff,
  communicationWaitStageTime, communicationWaitStageTimeBase, communicationWaitStageTimeDiff,
  communicationTransmitStageTime, communicationTransmitStageTimeBase, communicationTransmitStageTimeDiff,
  memory, memoryBase, memoryDiff,
  memoryNotOverlapComputationCommunication, memoryNotOverlapComputationCommunicationBase,
  memoryNotOverlapComputationCommunicationDiff
))
ORDER BY rank, step

-- name: ClusterCompareBaseline
SELECT
  role AS parallel_type, kind AS op_type, new_payload_bytes AS bytes, new_members AS current_domain,
  base_members AS baseline_domain, us(new_ns) AS current_duration, us(base_ns) AS baseline_duration,
  new_ns / nullif(base_ns, 0) AS actual_ratio, expected_ns / nullif(base_ns, 0) AS theoretical_ratio, is_abnormal
FROM scaling_changes

-- name: CompareProfileReportRank
-- Operators of matched layers pair in order of cost. Times are for one step, so that captures may differ in length.
WITH sides AS (
  SELECT 'GPU' AS side, * FROM base.module_operators UNION ALL BY NAME SELECT 'NPU' AS side, * FROM new.module_operators
),

operators AS (
  SELECT
    side, rank, module, is_backward, operator, sum(calls)::BIGINT AS calls,
    array_to_string(list_sort(list_distinct(flatten(list(op_types)))), ',') AS kernels,
    us(sum(total_ns - communication_ns)) AS total_us,
    total_us / any_value(steps) AS step_us
  FROM (SELECT *, greatest(count(DISTINCT step) OVER (PARTITION BY side, rank), 1) AS steps FROM sides)
  WHERE module IS NOT NULL AND total_ns > communication_ns
  GROUP BY side, rank, module, is_backward, operator
),

pairs AS MATERIALIZED (
  SELECT *, row_number() OVER () AS pair FROM module_changes
),

ranked AS (
  SELECT
    operators.*, pair,
    row_number() OVER (PARTITION BY side, pair ORDER BY total_us DESC, operator) AS place,
    format('{:.2f}%', 100 * total_us / sum(total_us) OVER (PARTITION BY side, operators.rank)) AS share
  FROM operators
  JOIN (SELECT *, unnest(['GPU', 'NPU']) AS side, unnest([base_module, new_module]) AS module FROM pairs)
    USING (side, rank, module, is_backward)
)

SELECT
  pairs.rank,
  parent_module(base_module) AS "(GPU) Parent Module", last_module(base_module, pairs.is_backward) AS "(GPU) Module",
  parent_module(new_module) AS "(NPU) Parent Module", last_module(new_module, pairs.is_backward) AS "(NPU) Module",
  matched_by AS "Match Type",
  npu.operator AS "(NPU) Op Name", npu.calls AS "(NPU) Op Count", npu.kernels AS "(NPU) Kernel List",
  npu.step_us AS "(NPU) Total Kernel Duration(us)", npu.share AS "(NPU) Total Kernel Duration(%)",
  npu.total_us / npu.calls AS "(NPU) Avg Kernel Duration(us)",
  gpu.operator AS "(GPU) Op Name", gpu.calls AS "(GPU) Op Count", gpu.kernels AS "(GPU) Kernel List",
  gpu.step_us AS "(GPU) Total Kernel Duration(us)", gpu.share AS "(GPU) Total Kernel Duration(%)",
  gpu.total_us / gpu.calls AS "(GPU) Avg Kernel Duration(us)",
  format('{:.2f}', ratio) AS "(NPU/GPU) Module Time Ratio",
  us(change_ns) AS "(NPU-GPU,us) Module Time Diff"
FROM (FROM ranked WHERE side = 'NPU') AS npu
FULL JOIN (FROM ranked WHERE side = 'GPU') AS gpu USING (pair, place)
JOIN pairs USING (pair)
ORDER BY pairs.rank, "(GPU) Parent Module", change_ns DESC, pair, place
