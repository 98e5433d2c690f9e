choose: [profile]
lead:
  id: launch_lead
  needs: [operator_profiles]
  limit: 8
  sql: |
    WITH longest AS (
      FROM operator_profiles LEFT JOIN _launch_bounds USING (launch) ORDER BY duration_ns DESC NULLS LAST, launch LIMIT 1
    ),
    facts AS (
      SELECT to_json(longest)::VARCHAR AS message_args, list_filter([
          concat_ws('_', 'page_launch', bound), if(mhz < rated_mhz, 'launch_clock', NULL), if(pipe_share IS NOT NULL, 'page_launch_pipe', NULL),
          if(imbalance IS NOT NULL, 'launch_cores', NULL)
        ], lambda key: key IS NOT NULL) AS message_keys
      FROM longest
    )
    SELECT message_key, message_args FROM (
      SELECT 0 AS part, generate_subscripts(message_keys, 1) AS position, unnest(message_keys) AS message_key, message_args FROM facts
      UNION ALL SELECT 1, position, message_key, message_args FROM operator_advice SEMI JOIN longest USING (launch)
    ) ORDER BY part, position
figures:
  - id: launch
    chart: facts
    translate: [busiest_pipe]
    needs: [operator_profiles]
    sql: |
      SELECT profile, p.duration_ns, blocks, tflops, read_bytes, written_bytes, l2_hit_rate, busiest_pipe, pipe_share AS busiest_share
      FROM operator_profiles AS p JOIN shown_launches USING (launch) ORDER BY p.duration_ns DESC NULLS LAST, launch

  - id: cores
    chart: heatmap
    x: block
    y: core
    values: [core_excess_share, duration_ns, bytes, l2_hit_rate]
    needs: [operator_cores]
    sql: |
      SELECT profile, block, core, time_ratio - 1 AS core_excess_share, c.duration_ns, bytes, l2_hit_rate
      FROM operator_cores AS c JOIN shown_launches USING (launch) ORDER BY launch, core, block

  - id: core_pipes
    chart: heatmap
    x: block
    y: pipe
    values: [busy_share, active_ns]
    choose: [core]
    translate: [pipe]
    needs: [operator_pipes]
    sql: |
      SELECT profile, core, block, pipe, share AS busy_share, active_ns
      FROM operator_pipes JOIN shown_launches USING (launch) ORDER BY launch, core, pipe, block

  - id: core_paths
    chart: heatmap
    x: block
    y: memory_path
    values: [gb_per_s, bytes, peak_share]
    choose: [core]
    needs: [operator_paths]
    sql: |
      SELECT profile, core, block, replace(upper(replace(path, '_', ' ')), 'TO ', '→ ') AS memory_path, gb_per_s, bytes, usage AS peak_share
      FROM operator_paths JOIN shown_launches USING (launch) ORDER BY launch, core, path, block

  - id: launches
    values: [duration_ns]
    translate: [busiest_pipe]
    needs: [operator_profiles]
    limit: 1000
    sql: |
      SELECT launch, op_name AS op_type, duration_ns, blocks, tflops, busiest_pipe, pipe_share AS busiest_share
      FROM operator_profiles QUALIFY count(*) OVER () > 1 ORDER BY duration_ns DESC NULLS LAST, launch
