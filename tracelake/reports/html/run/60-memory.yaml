lead:
  id: memory_lead
  needs: [memory_events, memory_remarks]
  sql: SELECT message_key, message_args FROM memory_remarks ORDER BY position

figures:
  - id: traced_memory
    chart: lines
    x: time_ns
    series: rank
    values: [allocated_bytes, reserved_bytes]
    choose: [pool]
    needs: [memory_events, memory_levels]
    sql: |
      WITH levels AS (
        SELECT concat_ws(' · ', pool, if(count(DISTINCT (process, device)) OVER (PARTITION BY rank, pool) > 1, concat_ws('/', process, device), NULL)) AS pool,
          rank, position, allocated_bytes, reserved_bytes, time_ns - min(time_ns) OVER (PARTITION BY rank) AS since_ns
        FROM memory_levels WHERE rank NOT IN (SELECT rank FROM memory_headroom GROUP BY rank HAVING min(position) > 6)
      )
      SELECT pool, rank, since_ns AS time_ns, allocated_bytes, reserved_bytes
      FROM (SELECT *, since_ns // (max(since_ns) OVER () // 300 + 1) AS stretch FROM levels)
      WINDOW near AS (PARTITION BY pool, rank, stretch)
      QUALIFY 1 IN (row_number() OVER (near ORDER BY allocated_bytes DESC, position), row_number() OVER (near ORDER BY position DESC))
      ORDER BY pool NOT LIKE 'PTA%', pool, rank, position

  - id: memory
    chart: lines
    x: time_ns
    series: rank
    values: [allocated_bytes, reserved_bytes]
    choose: [component]
    needs: [memory_samples]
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

  - id: pools
    needs: [memory_peaks]
    capture: capture_memory
    limit: 500
    sql: |
      SELECT rank, pool, peak_bytes, peak_reserved_bytes, fragmentation AS unused_share, end_bytes
      FROM memory_peaks WHERE peak_bytes > 0 ORDER BY peak_bytes DESC, rank, pool, process, device

  - id: memory_at_peak
    needs: [memory_at_peak]
    limit: 200
    sql: |
      SELECT rank, pool, owner, operator, bytes AS held_bytes, share FROM memory_at_peak WHERE NOT is_untraced
      ORDER BY pool = 'HAL', bytes DESC, rank, pool, owner, operator, process, device

  - id: memory_leaks
    needs: [memory_leaks]
    limit: 200
    sql: |
      SELECT rank, pool, step, event_id, bytes AS exact_size, operator, owner, stack FROM memory_leaks WHERE is_kept
      ORDER BY bytes DESC, rank, allocated_ns, event_id
