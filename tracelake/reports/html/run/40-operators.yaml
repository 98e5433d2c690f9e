figures:
  - id: operator_types
    values: [share]
    needs: [operator_ranking]
    capture: capture_device
    limit: 1000
    sql: |
      SELECT op_type, share, total_ns, calls, mean_ns, p99_ns, rank_spread, slowest_rank
      FROM operator_ranking ORDER BY position

  - id: operator_shapes
    values: [share]
    needs: [operators_by_shape]
    capture: capture_shapes
    limit: 1000
    sql: |
      SELECT op_type, input_shapes, share, total_ns, calls, mean_ns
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
