figures:
  - id: operator_types
    values: [share]
    needs: [operator_ranking]
    capture: capture_device
    limit: 1000
    sql: |
      SELECT op_type, share, total_ns, calls, mean_ns, p99_ns, rank_spread, slowest_rank,
        'figure-operator_origins?operator_origins.op_type=' || url_encode(op_type) AS leads_to
      FROM operator_ranking ORDER BY position

  - id: operator_origins
    values: [total_ns]
    choose: [op_type]
    needs: [kernels, kernel_origins]
    limit: 10000
    sql: |
      WITH sampled AS (
        SELECT rank FROM rank_facts LEFT JOIN _peer_groups USING (rank)
        WHERE rank IN (SELECT rank FROM kernel_origins)
        ORDER BY row_number() OVER (PARTITION BY peer_group ORDER BY rank), rank LIMIT 8
      ),
      lines AS (
        SELECT rank, thread AS launch_thread, start_ns AS launch_ns, min(split_part(call_stack, chr(10), 1)) AS innermost_line
        FROM framework_calls SEMI JOIN sampled USING (rank) WHERE call_stack <> '' GROUP BY ALL
      ),
      origins AS (
        SELECT coalesce(op_type, name) AS op_type, operator, launched_by, source, nullif(innermost_line, source) AS innermost_line,
          count(*) AS calls, sum(duration_ns)::BIGINT AS total_ns, max({'ns': duration_ns, 'rank': rank, 'step': step, 'at': start_ns}) AS longest
        FROM kernels SEMI JOIN sampled USING (rank)
        LEFT JOIN kernel_origins USING (rank, kernel_id) LEFT JOIN lines USING (rank, launch_thread, launch_ns)
        GROUP BY 1, 2, 3, 4, 5
      )
      SELECT op_type, operator AS framework_operator, launched_by, source, innermost_line, calls, total_ns,
        'figure-drill_tracks?rank=' || longest.rank || coalesce('&step=' || longest.step, '')
          || '&span=' || concat_ws(',', longest.rank, 'kernel', longest.at - zero_ns, longest.ns) AS leads_to
      FROM origins LEFT JOIN clocks ON clocks.rank = longest.rank
      ORDER BY sum(total_ns) OVER (PARTITION BY op_type) DESC, op_type, total_ns DESC, 2, 3, 4, 5

  - id: operator_shapes
    values: [share]
    needs: [operators_by_shape]
    capture: capture_shapes
    limit: 1000
    sql: |
      SELECT op_type, input_shapes, share, total_ns, calls, mean_ns,
        'figure-operator_origins?operator_origins.op_type=' || url_encode(op_type) AS leads_to
      FROM operators_by_shape WHERE input_shapes IS NOT NULL ORDER BY position

  - id: layers
    values: [total_ns]
    translate: [phase]
    needs: [module_operators]
    capture: capture_modules
    limit: 1000
    sql: |
      SELECT module, if(is_backward, 'backward', 'forward') AS phase, sum(total_ns - coalesce(communication_ns, 0))::BIGINT AS total_ns,
        nullif(sum(communication_ns), 0)::BIGINT AS communication_ns, sum(kernel_count)::BIGINT AS calls
      FROM module_operators WHERE module IS NOT NULL GROUP BY ALL ORDER BY total_ns DESC, module, phase
