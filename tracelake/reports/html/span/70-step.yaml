figures:
  - id: span_step
    chart: facts
    sql: |
      SELECT rank, step, step_ns, computing_ns, exposed_communication_ns, free_ns, preparing_ns
      FROM step_times WHERE rank = $rank AND start_ns = $start_ns LIMIT 1
