figures:
  - id: span_idle
    chart: facts
    translate: [cause]
    sql: |
      SELECT 'idle_' || cause AS cause, host_call, rank, step, duration_ns,
        (SELECT arg_min(call_stack, duration_ns) FROM calls_throughout WHERE call_stack <> '') AS stack
      FROM idle_gaps WHERE rank = $rank AND start_ns = $start_ns LIMIT 1

  - id: span_host
    capture: page_no_host_call
    sql: SELECT name, thread AS thread_id, duration_ns, leads_to FROM calls_throughout ORDER BY duration_ns, start_ns

  - id: span_next
    sql: |
      SELECT coalesce(op_type, name) AS name, duration_ns, leads_to FROM linked_kernels
      WHERE start_ns >= $start_ns + $duration_ns ORDER BY start_ns LIMIT 1
