choose: [profile]
lead:
  id: launch_lead
  needs: [operator_profiles]
  limit: 4
  sql: |
    WITH longest AS (
      SELECT *, (SELECT min(bound) FROM roofline WHERE roofline.launch = p.launch) AS bound
      FROM operator_profiles AS p ORDER BY duration_ns DESC NULLS LAST, launch LIMIT 1
    )
    SELECT unnest(list_filter([
        CASE bound WHEN 'compute' THEN 'page_launch_compute' WHEN 'memory' THEN 'page_launch_memory'
          WHEN 'latency' THEN 'page_launch_latency' ELSE 'page_launch' END,
        if(imbalance IS NOT NULL, 'launch_cores', NULL), if(read_bytes IS NOT NULL, 'launch_traffic', NULL)
      ], lambda key: key IS NOT NULL)) AS message_key, to_json(longest)::VARCHAR AS message_args
    FROM longest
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
