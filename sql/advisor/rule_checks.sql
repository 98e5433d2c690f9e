-- Whether each of the advisor's rules fired, passed or lacked data, and what to capture for those that lacked it.
-- Grain: rule
WITH kernel_facts AS MATERIALIZED (
  SELECT
    rank, true AS has_kernels, count(core) > 0 AS has_cores, count(op_state) > 0 AS has_states, count(input_shapes) > 0 AS has_shapes,
    count(pipe_share) > 0 AS has_pipes, count(nullif(blocks, 0)) > 0 AS has_blocks
  FROM _kernel_groups
  GROUP BY rank
),

monitored AS (SELECT rank FROM rank_facts WHERE NOT (records_all_kernels AND records_all_waits)),

-- The ranks that have each kind of input.
inputs(need, rank) AS (
  SELECT unnest([
    'capture_device', if(has_cores, 'need_level1', NULL), if(has_states, 'need_states', NULL),
    if(has_shapes, 'need_shapes', NULL), if(has_pipes, 'need_pipes', NULL),
    if(has_blocks AND cube_cores IS NOT NULL, 'need_cores', NULL)
  ]), rank
  FROM kernel_facts LEFT JOIN chips USING (rank)
  UNION SELECT unnest(seen), rank FROM _recorded_inputs
  UNION SELECT 'need_steps', rank FROM _rank_budgets ANTI JOIN monitored USING (rank)
  UNION SELECT 'need_gaps', rank FROM kernel_facts ANTI JOIN monitored USING (rank)
  UNION SELECT DISTINCT 'capture_frequency', rank FROM frequencies
  UNION SELECT DISTINCT 'need_waits', rank FROM collective_members WHERE wait_ns IS NOT NULL
  UNION SELECT DISTINCT 'need_collectives', rank FROM _calls_in_meetings
  UNION SELECT DISTINCT 'need_peers', rank FROM rank_steps WHERE peers > 0 AND computing_ns > 0
  UNION SELECT DISTINCT 'need_links', src_rank FROM communication_matrix
  UNION SELECT 'need_memory_steps', rank FROM memory_growth
  UNION SELECT 'need_training_statistics', rank FROM rank_facts WHERE kind IN ('accuracy', 'training_statistics')
  UNION SELECT 'need_stages', unnest(ranks) FROM stage_loads WHERE (SELECT count(*) FROM stage_loads) > 1
),

rules(need, names, area) AS (
  VALUES
    ('need_peers', ['slow_rank', 'uneven_work'], 'cluster'),
    ('need_memory_steps', ['memory_leak', 'memory_fragmentation'], 'memory'),
    ('need_training_statistics', ['training_anomaly'], 'accuracy'),
    ('need_links', ['slow_link'], 'cluster'),
    ('need_stages', ['slow_stage'], 'cluster'),
    ('need_waits', ['uncaptured_ranks', 'waiting'], 'cluster'),
    ('need_collectives', ['exposed_communication', 'stalled_collective'], 'communication'),
    ('capture_links', ['packet', 'retransmission', 'bandwidth_contention'], 'communication'),
    ('need_tasks', ['byte_alignment'], 'communication'),
    ('need_steps', ['host_bound'], 'schedule'),
    ('need_framework', ['dataloader', 'syncbn', 'affinity_api', 'host_operator'], 'schedule'),
    ('need_gc', ['gc'], 'schedule'),
    ('capture_host_calls', ['op_dispatch', 'synchronize_stream', 'memory_ops', 'device_stall', 'exposed_copies'], 'schedule'),
    ('need_gaps', ['conjectured_gc', 'first_call', 'graph_gaps'], 'schedule'),
    ('need_environment', ['environment_variables'], 'schedule'),
    ('capture_device', ['format_conversion'], 'computation'),
    ('need_level1', ['aicpu'], 'computation'),
    ('need_states', ['dynamic_shape'], 'computation'),
    ('need_cores', ['block_dim'], 'computation'),
    ('need_pipes', ['operator_no_bound', 'aicore_cube', 'aicore_attention', 'aicore_vector'], 'computation'),
    ('capture_frequency', ['aicore_frequency'], 'computation'),
    ('need_shapes', ['fusible_sequence', 'output_layer'], 'computation')
),

judged AS (
  SELECT
    *,
    coalesce(contains(failures, '"_rule_' || rule || '"'), false) AS has_failed,
    CASE WHEN found > 0 THEN 'fired' WHEN checked > 0 AND NOT has_failed AND NOT has_gaps THEN 'passed' ELSE 'lacked_data' END AS outcome,
    CASE
      WHEN has_failed THEN 'rule_failed'
      WHEN outcome = 'lacked_data' THEN if(checked > 0, 'rule_input_not_whole', coalesce(fitting_key, need))
      WHEN checked < captured THEN 'rule_partly_checked'
      ELSE 'rule_checked'
    END AS message_key,
    json_object('checked', checked, 'captured', captured)::VARCHAR AS message_args
  FROM (SELECT need, unnest(names) AS rule, area FROM rules)
  LEFT JOIN (SELECT need, count(*) AS checked FROM inputs GROUP BY need) USING (need)
  LEFT JOIN _fitting_hints ON hint_key = need
  FULL JOIN (SELECT rule, count(*) AS found, max(gain_ns) AS gain_ns FROM findings GROUP BY rule) USING (rule)
  -- A rank that only lacks a file is not among those checked.
  CROSS JOIN (SELECT count(*) AS captured, EXISTS (FROM input_gaps WHERE severity = 'error' OR path IS NULL) AS has_gaps FROM ranks)
  CROSS JOIN (SELECT string_agg(message_args) AS failures FROM _run_problems WHERE message_key <> 'audit_failed')
)

SELECT
  rule::VARCHAR AS rule,  -- Its name; msprof-analyze's checks keep theirs.
  area::VARCHAR AS area,  -- cluster, communication, schedule, computation, memory or accuracy; NULL for a rule of your own.
  outcome::VARCHAR AS state,  -- fired, passed or lacked_data.
  coalesce(found, 0)::BIGINT AS findings,  -- Its rows in `findings`.
  gain_ns::BIGINT AS gain_ns,  -- The largest of their gains.
  coalesce(checked, 0)::BIGINT AS ranks_checked,  -- Ranks that had its input.
  message_key,
  message_args,
  render(message_key, message_args)::VARCHAR AS message  -- What to capture, if it lacked data.
FROM judged
ORDER BY area, rule
