figures:
  - id: step_time
    chart: bars
    x: rank
    values: [computing_ns, exposed_communication_ns, free_ns, preparing_ns]
    stacked: true
    needs: [step_times]
    capture: capture_device
    sql: |
      SELECT rank, avg(step_ns) AS step_ns, avg(computing_ns) AS computing_ns,
        avg(exposed_communication_ns) AS exposed_communication_ns, avg(free_ns) AS free_ns, avg(preparing_ns) AS preparing_ns
      FROM _counted_steps GROUP BY rank ORDER BY rank

  - id: critical_path
    chart: table
    half: true
    translate: [kind]
    needs: [critical_path]
    limit: 12
    sql: |
      SELECT kind, name, sum(path_ns)::BIGINT AS path_ns, sum(path_ns) / sum(sum(path_ns)) OVER () AS share
      FROM critical_path GROUP BY kind, name ORDER BY 3 DESC, kind, name

  - id: fault_tests
    chart: table
    half: true
    needs: [fault_tests]
    limit: 12
    sql: SELECT rank, test, margin, excuse, is_at_fault, is_at_fault AS is_marked FROM fault_tests ORDER BY margin DESC NULLS LAST, rank, test

  - id: rank_steps
    chart: heatmap
    x: rank
    y: step
    values: [excess_share, step_ns, computing_ns, exposed_communication_ns, idle_ns]
    needs: [step_times]
    capture: capture_device
    limit: 65536
    sql: |
      SELECT rank, step, excess_share, step_ns, computing_ns, exposed_communication_ns, idle_ns
      FROM own_work ORDER BY step IN (SELECT step FROM shown_steps) DESC, step, rank

  - id: hosts
    chart: tiles
    half: true
    x: rank
    series: host
    values: [excess_share, computing_ns, exposed_communication_ns, idle_ns]
    needs: [step_times]
    sql: |
      SELECT host, rank, avg(excess_share) AS excess_share, avg(computing_ns) AS computing_ns,
        avg(exposed_communication_ns) AS exposed_communication_ns, avg(idle_ns) AS idle_ns
      FROM own_work JOIN rank_hosts USING (rank) GROUP BY ALL ORDER BY rank

  - id: stages
    chart: tiles
    half: true
    x: rank
    series: stage
    values: [computing_ns, excess_share, exposed_communication_ns, idle_ns]
    needs: [step_times, layout]
    sql: |
      SELECT stage, rank, dp_index, tp_index, avg(excess_share) AS excess_share, avg(computing_ns) AS computing_ns,
        avg(exposed_communication_ns) AS exposed_communication_ns, avg(idle_ns) AS idle_ns
      FROM own_work JOIN layout USING (rank) WHERE stage IS NOT NULL GROUP BY ALL ORDER BY stage, rank

  - id: pipeline
    chart: timeline
    y: stage
    series: phase
    choose: [step]
    translate: [phase]
    needs: [pipeline_schedule]
    capture: capture_pipeline
    sql: |
      WITH one_pipeline AS (
        SELECT rank, stage FROM layout JOIN suspects USING (rank)
        WHERE rank IN (SELECT rank FROM pipeline_schedule)
        QUALIFY min(place) OVER (PARTITION BY dp_index, tp_index) = min(place) OVER ()
        ORDER BY place LIMIT 64
      ),
      aligned AS (
        SELECT step, stage, rank, phase, if(phase IN ('forward', 'backward'), number, NULL) AS number,
          start_ns - coalesce(offset_ns, 0) AS time_ns, duration_ns
        FROM pipeline_schedule JOIN one_pipeline USING (rank)
        LEFT JOIN (SELECT unnest(ranks) AS rank, offset_ns FROM clock_offsets) USING (rank)
        WHERE step IN (SELECT step FROM shown_steps) OR (SELECT count(step) FROM shown_steps) = 0
      )
      SELECT step, stage, rank, phase, number, time_ns - min(time_ns) OVER (PARTITION BY step) AS start_ns, duration_ns
      FROM aligned ORDER BY step, stage, rank, phase = 'transfer', time_ns
