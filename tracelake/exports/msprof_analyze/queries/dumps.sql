-- name: P2PPairs
-- Both ends of a transfer give it the same id: the group's digits, the two positions, and its number between them.
WITH ends AS (
  SELECT
    ops.rank, op_id, name, start_ns, group_id, right(coalesce(groups.group_key, group_id), 3) AS digits,
    lower(kind) LIKE '%sendrecv' AS is_batch,
    lower(kind) = 'send' AS is_send,
    list_position(members, ops.rank) - 1 AS own,
    if(len(members) = 2, 1 - own, if(len(peer_positions) = 1, peer_positions[1], NULL)) AS other,
    CASE WHEN is_batch THEN least(own, other) WHEN is_send THEN own ELSE other END AS source,
    own + other - source AS target
  FROM communication_ops AS ops
  JOIN (SELECT rank, op_id, group_id FROM collective_members) USING (rank, op_id)
  JOIN groups USING (group_id)
  WHERE is_p2p(kind)
)

SELECT
  rank, name AS opName, start_ns AS startNs,
  format(
    '{}_{}_{}_{}{}', digits, source, target, if(is_batch, 'b', ''),
    row_number() OVER (PARTITION BY rank, group_id, source, target, is_batch ORDER BY op_id) - 1
  ) AS opConnectionId
FROM ends
WHERE target IS NOT NULL
ORDER BY rank, op_id

-- name: StepTaskInfo
-- From marks where a rank has them, else from the schedule that its transfers show.
WITH marked AS (
  SELECT rank, step, contains(lower(name), 'forward') AS is_forward, device_start_ns AS start_ns, device_duration_ns AS duration_ns
  FROM marked_regions
  WHERE regexp_matches(name, '(?i)forward|backward|WeightGradStore_pop') AND device_duration_ns IS NOT NULL
),

passes AS (
  FROM marked
  UNION ALL
  SELECT rank, step, phase = 'forward', start_ns, duration_ns
  FROM pipeline_schedule
  ANTI JOIN marked USING (rank)
  WHERE phase IN ('forward', 'backward')
)

SELECT rank, step, if(is_forward, 'FP', 'BP') AS name, start_ns AS startNs, start_ns + duration_ns AS endNs, if(is_forward, 0, 1) AS type
FROM passes
ORDER BY rank, startNs, endNs DESC

-- name: DualPipeStages
SELECT rank, stage, pp AS stages, TRY_CAST(counts.value AS BIGINT) AS microbatches
FROM layout
CROSS JOIN parallel_sizes
CROSS JOIN (SELECT min(value) AS value FROM whole.metadata WHERE key = 'pp_info.microbatch_num') AS counts
WHERE EXISTS (FROM whole.metadata WHERE key = 'pp_info.pp_type' AND lower(value) = 'dualpipev')
  AND stage < pp AND microbatches BETWEEN 2 * pp AND 100_000

-- name: MarkedOperators
SELECT rank, op_type || '_' AS opType, communicator AS groupName, sequence, data_type AS dataType, element_count AS count,
  mark_ns AS markNs, start_ns AS startNs, start_ns + duration_ns AS endNs
FROM marked_communication
ANTI JOIN whole.communication_ops USING (rank)
WHERE start_ns IS NOT NULL
ORDER BY rank, start_ns

-- name: api_statistic
SELECT
  rank, name AS "API Name", totalTimeNs AS "Total Time(ns)", totalCount AS "Count", totalTimeNs / totalCount AS "Avg Time(ns)",
  minNs::BIGINT AS "Min Time(ns)", maxNs::BIGINT AS "Max Time(ns)"
FROM CannApiSumRank

-- name: kernel_details
-- The wait is the idle time since the kernels before. Releases without `op_state` list two pipes that vector cores
-- lack, as 0.
SELECT
  rank, name AS op_name, blocks AS block_dim, mix_blocks AS mix_block_dim, op_type, core AS task_type,
  input_formats, quoted(input_shapes) AS input_shapes, input_types AS input_data_types,
  quoted(output_shapes) AS output_shapes, output_formats, output_types AS output_data_types, op_state,
  us_text(start_ns) AS task_start_time, us(duration_ns) AS task_duration, device AS device_id,
  coalesce(model_id, 4294967295) AS model_id, if(is_communication, NULL, stream) AS stream_id,
  if(is_communication, NULL, coalesce(context_id, 4294967295)) AS context_id, task_id,
  aic_fixpipe_ratio, aic_fixpipe_ratio * us(aic_ns) AS aic_fixpipe_time, aic_icache_miss_rate,
  aic_mac_ratio, aic_mac_ratio * us(aic_ns) AS aic_mac_time, aic_mte1_ratio, aic_mte1_ratio * us(aic_ns) AS aic_mte1_time,
  aic_mte2_ratio, aic_mte2_ratio * us(aic_ns) AS aic_mte2_time, aic_scalar_ratio, aic_scalar_ratio * us(aic_ns) AS aic_scalar_time,
  aic_cycles AS aic_total_cycles, us(aic_ns) AS aicore_time, aiv_icache_miss_rate,
  if(count(op_state) OVER () = 0, 0 * aiv_vec_ratio, NULL) AS aiv_mac_ratio,
  aiv_mac_ratio AS aiv_mac_time, aiv_mac_ratio AS aiv_mte1_ratio, aiv_mac_ratio AS aiv_mte1_time,
  aiv_mte2_ratio, aiv_mte2_ratio * us(aiv_ns) AS aiv_mte2_time, aiv_mte3_ratio, aiv_mte3_ratio * us(aiv_ns) AS aiv_mte3_time,
  aiv_scalar_ratio, aiv_scalar_ratio * us(aiv_ns) AS aiv_scalar_time, aiv_cycles AS aiv_total_cycles, us(aiv_ns) AS aiv_time,
  aiv_vec_ratio, aiv_vec_ratio * us(aiv_ns) AS aiv_vec_time,
  us(greatest(0, start_ns - max(start_ns + duration_ns) OVER (
    PARTITION BY rank ORDER BY kernel_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
  ))) AS task_wait_time
FROM kernels
ORDER BY rank, kernel_id
