figures:
  - id: span_call
    chart: facts
    sql: SELECT name, kind, rank, thread AS thread_id, duration_ns, input_shapes, call_stack AS stack FROM picked_call

  - id: span_launched
    limit: 200
    sql: |
      SELECT coalesce(op_type, kernel.name) AS name, kernel.duration_ns, kernel.leads_to
      FROM linked_kernels AS kernel CROSS JOIN picked_call AS call
      WHERE (launch_thread = thread AND launch_ns >= $start_ns AND launch_ns < $start_ns + $duration_ns)
        OR (issue_thread = thread AND issued_ns >= $start_ns AND issued_ns < $start_ns + $duration_ns)
        OR kernel.connection_id = call.connection_id
      ORDER BY kernel.duration_ns DESC, kernel_id

  - id: span_queue
    sql: |
      SELECT other.name, other.duration_ns, other.leads_to
      FROM host_calls AS other JOIN picked_call AS call ON other.queue_id = call.queue_id AND other.kind <> call.kind
      ORDER BY abs(other.start_ns - $start_ns) LIMIT 1

  - id: span_callers
    sql: |
      SELECT name, duration_ns, leads_to FROM calls_throughout
      WHERE thread = (SELECT thread FROM picked_call) AND duration_ns > $duration_ns ORDER BY duration_ns, start_ns
