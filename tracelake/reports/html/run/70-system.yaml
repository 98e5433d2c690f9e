figures:
  - id: system_flags
    needs: [system_flags]
    limit: 200
    sql: SELECT rank, message_key, message_args, message FROM system_flags ORDER BY rank, module, metric, kind

  - id: counters
    chart: lines
    x: time_ns
    series: rank
    values: [value]
    choose: [module, metric]
    needs: [system_samples]
    capture: capture_system
    limit: 40000
    sql: |
      WITH readings AS (
        SELECT rank, module, metric, unit, time_ns, value FROM _system_readings
        UNION ALL SELECT rank, module, metric, unit, time_ns, min(value) FROM system_samples WHERE unit = 'MHz' GROUP BY ALL
      ),
      samples AS (
        SELECT module, metric, coalesce(handy, unit) AS unit, rank, place, value / coalesce(scale, 1) AS value,
          time_ns - min(time_ns) OVER (PARTITION BY rank) AS since_ns
        FROM readings JOIN suspects USING (rank) LEFT JOIN handy_units USING (unit) WHERE time_ns IS NOT NULL
        QUALIFY dense_rank() OVER (ORDER BY place) <= 3 OR dense_rank() OVER (ORDER BY place DESC) <= 3
      )
      SELECT module, metric, unit, rank, since_ns AS time_ns, value
      FROM (SELECT *, since_ns // (max(since_ns) OVER () // 100 + 1) AS stretch FROM samples)
      WINDOW near AS (PARTITION BY module, metric, unit, rank, stretch)
      QUALIFY 1 IN (
        row_number() OVER (near ORDER BY value, since_ns), row_number() OVER (near ORDER BY value DESC, since_ns),
        row_number() OVER (near ORDER BY since_ns DESC)
      )
      ORDER BY metric <> 'frequency', module, metric, place, time_ns

  - id: counter_ranges
    needs: [system_summary]
    limit: 500
    sql: |
      SELECT module, metric, coalesce(handy, unit) AS unit, avg(mean / coalesce(scale, 1)) AS mean,
        min(lowest / coalesce(scale, 1)) AS lowest, max(highest / coalesce(scale, 1)) AS highest,
        first(rank ORDER BY mean, rank) AS lowest_rank, first(rank ORDER BY mean DESC, rank) AS highest_rank
      FROM system_summary LEFT JOIN handy_units USING (unit) GROUP BY 1, 2, 3 ORDER BY module, metric, unit
