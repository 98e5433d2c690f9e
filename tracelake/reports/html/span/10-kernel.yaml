figures:
  - id: span_kernel
    chart: facts
    sql: |
      SELECT name, op_type, rank, step, duration_ns, core, stream AS stream_id, nullif(blocks, 0) AS blocks,
        input_shapes, input_types, input_formats, output_shapes
      FROM picked_kernel

  - id: span_collective
    chart: facts
    needs: [collective_members]
    sql: |
      SELECT own.kind, role, own.member_count, own.payload_bytes, own.transfer_ns, wait_ns, last_rank
      FROM collective_members AS own SEMI JOIN picked_kernel USING (rank, kernel_id)
      JOIN collectives USING (collective_id) LEFT JOIN groups ON groups.group_id = own.group_id
      WHERE own.rank = $rank

  - id: span_members
    needs: [collective_members]
    values: [wait_ns]
    limit: 2048
    sql: |
      WITH own AS (SELECT collective_id FROM collective_members SEMI JOIN picked_kernel USING (rank, kernel_id) WHERE rank = $rank)
      SELECT rank, duration_ns, wait_ns, rank = last_rank AS is_marked,
        if(kernel_id IS NULL, NULL, 'figure-drill_tracks?span=' || rank || ',kernel,' || (start_ns - zero_ns) || ',' || duration_ns) AS leads_to
      FROM collective_members SEMI JOIN own USING (collective_id)
      JOIN (SELECT collective_id, last_rank FROM collectives) USING (collective_id) LEFT JOIN clocks USING (rank)
      ORDER BY duration_ns, rank

  - id: span_origin
    chart: facts
    capture: page_no_launcher
    needs: [kernel_origins]
    sql: |
      SELECT operator AS framework_operator, launched_by, module, source, start_ns - launch_ns AS launch_lead_ns,
        (
          SELECT min(call_stack) FROM framework_calls AS calls
          WHERE calls.rank = $rank AND thread = launch_thread AND calls.start_ns = launch_ns
        ) AS stack
      FROM picked_kernel JOIN kernel_origins USING (rank, kernel_id) WHERE rank = $rank

  - id: span_launch
    sql: |
      SELECT calls.name, calls.duration_ns, leads_to
      FROM host_calls AS calls CROSS JOIN picked_kernel AS kernel
      WHERE (kind <> 'python' AND thread = launch_thread AND calls.start_ns <= launch_ns AND launch_ns < end_ns)
        OR calls.connection_id = kernel.connection_id
      ORDER BY calls.start_ns, calls.duration_ns DESC

  - id: span_pipes
    chart: facts
    sql: |
      SELECT aic_ns, aic_mac_ratio, aic_mte1_ratio, aic_mte2_ratio, aic_fixpipe_ratio, aic_scalar_ratio,
        aiv_ns, aiv_vec_ratio, aiv_mte2_ratio, aiv_mte3_ratio, aiv_scalar_ratio
      FROM picked_kernel WHERE aic_ns > 0 OR aiv_ns > 0

  - id: span_counters
    needs: [kernel_counters]
    sql: SELECT counter AS metric, value FROM kernel_counters SEMI JOIN picked_kernel USING (rank, kernel_id) ORDER BY counter
