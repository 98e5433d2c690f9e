figures:
  - id: span_task
    chart: facts
    sql: |
      SELECT name, rank, stream AS stream_id, duration_ns, bytes, direction
      FROM device_tasks WHERE rank = $rank AND start_ns = $start_ns AND greatest(duration_ns, 1) = $duration_ns LIMIT 1
