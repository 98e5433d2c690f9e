figures:
  - id: memory
    chart: lines
    x: time_ns
    series: rank
    values: [allocated_bytes, reserved_bytes]
    choose: [component]
    needs: [memory_samples]
    capture: capture_memory
    sql: |
      WITH samples AS (
        SELECT component, rank, place, allocated_bytes, reserved_bytes,
          time_ns - min(time_ns) OVER (PARTITION BY rank) AS since_ns
        FROM memory_samples JOIN suspects USING (rank) WHERE NOT is_module
        QUALIFY dense_rank() OVER (ORDER BY place) <= 3 OR dense_rank() OVER (ORDER BY place DESC) <= 3
      )
      SELECT component, rank, since_ns AS time_ns, allocated_bytes, reserved_bytes
      FROM (SELECT *, since_ns // (max(since_ns) OVER () // 300 + 1) AS stretch FROM samples)
      WINDOW near AS (PARTITION BY component, rank, stretch)
      QUALIFY 1 IN (
        row_number() OVER (near ORDER BY allocated_bytes DESC NULLS LAST, reserved_bytes DESC, since_ns),
        row_number() OVER (near ORDER BY since_ns DESC, allocated_bytes, reserved_bytes)
      )
      ORDER BY component <> 'PTA', component, place, time_ns, allocated_bytes DESC

  - id: memory_peaks
    chart: bars
    half: true
    x: rank
    values: [reserved_bytes, allocated_bytes]
    choose: [component]
    needs: [memory_samples]
    capture: capture_memory
    sql: |
      SELECT component, rank, max(reserved_bytes) AS reserved_bytes, max(allocated_bytes) AS allocated_bytes
      FROM memory_samples WHERE NOT is_module GROUP BY component, rank ORDER BY component <> 'PTA', component, rank

  - id: allocations
    chart: ranking
    half: true
    y: name
    values: [largest_bytes]
    needs: [memory_blocks]
    limit: 10
    sql: |
      SELECT name, max(bytes) AS largest_bytes, count(*) AS calls
      FROM memory_blocks WHERE bytes > 0 GROUP BY name ORDER BY largest_bytes DESC, name
