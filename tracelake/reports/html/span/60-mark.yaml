figures:
  - id: span_mark
    chart: facts
    sql: |
      SELECT name, domain, rank, thread AS thread_id, duration_ns
      FROM marks WHERE rank = $rank AND start_ns = $start_ns AND greatest(duration_ns, 1) = $duration_ns LIMIT 1
