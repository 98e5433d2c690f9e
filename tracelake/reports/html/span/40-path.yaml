figures:
  - id: span_path
    chart: facts
    translate: [kind]
    sql: |
      SELECT name, if(kind = 'meeting', 'transfer', kind) AS kind, rank, step, $duration_ns AS path_ns
      FROM _nodes WHERE rank = $rank AND end_ns = $start_ns + $duration_ns ORDER BY abs(work_ns - $duration_ns) LIMIT 1

  - id: span_work
    sql: |
      SELECT coalesce(op_type, name) AS name, duration_ns, leads_to FROM linked_kernels WHERE start_ns + duration_ns = $start_ns + $duration_ns
      UNION ALL
      (
        SELECT name, duration_ns, leads_to FROM calls_throughout
        WHERE EXISTS (FROM _nodes WHERE rank = $rank AND end_ns = $start_ns + $duration_ns AND kind IN ('host', 'barrier'))
        ORDER BY duration_ns LIMIT 10
      )
