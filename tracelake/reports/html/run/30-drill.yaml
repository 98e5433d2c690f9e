choose: [rank, step]
figures:
  - id: drill_menu
    chart: menu
    needs: [step_times]
    limit: 1000000
    sql: |
      -- Ranks that found their own steps may number them differently.
      SELECT own.rank, own.step, peer, facts.step AS peer_step, is_accused AS is_marked
      FROM offered AS own LEFT JOIN step_facts AS facts ON facts.rank = peer AND facts.job_step = own.job_step
      ORDER BY place, step_place

  - id: drill_step
    chart: ranking
    y: rank
    values: [computing_ns, exposed_communication_ns, idle_ns]
    stacked: true
    with_peer: true
    needs: [step_times]
    capture: capture_device
    sql: |
      SELECT drilled.rank, drilled.step, peer, step_ns, computing_ns, exposed_communication_ns, idle_ns
      FROM drilled JOIN own_work ON own_work.rank = drilled.rank AND own_work.step IS NOT DISTINCT FROM drilled.step
      ORDER BY 1, 2

  - id: drill_tracks
    only: served
    chart: tracks
    needs: [kernels, step_times]
    capture: capture_device
    sql: |
      WITH on_path AS (SELECT rank, sum(path_ns) AS path_ns FROM critical_path WHERE step IS NOT DISTINCT FROM $step GROUP BY rank)
      SELECT *, (SELECT array_to_string(list(rank ORDER BY path_ns DESC, rank)[:8], ',') FROM on_path) AS path_ranks FROM drilled_window

  - id: drill_timeline
    only: file
    chart: timeline
    series: lane
    with_peer: true
    translate: [lane]
    needs: [kernels, step_times]
    capture: capture_device
    limit: 120000
    sql: |
      WITH spans AS (
        SELECT rank, if(is_communication, 2, 1) AS depth, coalesce(op_type, name) AS name, start_ns, duration_ns FROM kernels
        UNION ALL SELECT rank, 3, host_call, start_ns, duration_ns FROM idle_gaps
        UNION ALL SELECT rank, 4, name, start_ns, duration_ns FROM api_calls WHERE level IN ('acl', 'node')
        UNION ALL
        SELECT rank, 4, name, start_ns, duration_ns
        FROM framework_calls SEMI JOIN (SELECT rank, host_call AS name FROM idle_gaps WHERE duration_ns > 0.5 * host_call_ns) USING (rank, name)
      ),
      windows AS (
        -- The more timelines there are, the coarser each is, but for the two most suspect ranks and their peers.
        SELECT *, least(12000 // count(*) OVER (), 4000) AS grains,
          place <= 2 OR rank IN (SELECT peer FROM drilled WHERE place <= 2) IS true AS is_fine
        FROM drilled
      ),
      placed AS (
        SELECT rank, step, place, depth, name, greatest(spans.start_ns - windows.start_ns, 0) AS time_ns,
          least(spans.start_ns + duration_ns, end_ns) - greatest(spans.start_ns, windows.start_ns) AS length_ns,
          (end_ns - windows.start_ns) // greatest(grains, if(is_fine, 600, 60)) + 1 AS grain_ns, is_fine
        FROM spans JOIN windows USING (rank)
        WHERE spans.start_ns + duration_ns > windows.start_ns AND spans.start_ns < end_ns
      )
      SELECT rank, step, ['computing', 'communication', 'idle', 'host'][depth] AS lane,
        first(name ORDER BY length_ns DESC, name) AS name, count(*) AS calls, min(time_ns) AS start_ns,
        least(sum(length_ns), max(time_ns + length_ns) - min(time_ns))::BIGINT AS duration_ns
      FROM placed
      -- Spans shorter than the grain that start within one grain become one.
      GROUP BY is_fine, place, rank, step, depth, if(length_ns < grain_ns, -1 - time_ns // grain_ns, time_ns)
      ORDER BY is_fine DESC, place, step, depth, start_ns, duration_ns

  - id: drill_idle
    chart: ranking
    y: launch_stage
    values: [idle_ns]
    translate: [launch_stage]
    needs: [idle_causes]
    sql: |
      SELECT c.rank, c.step, 'stage_' || launch_stage AS launch_stage, sum(idle_ns)::BIGINT AS idle_ns
      FROM idle_causes AS c JOIN drilled ON drilled.rank = c.rank AND drilled.step IS NOT DISTINCT FROM c.step
      GROUP BY ALL ORDER BY 1, 2, 4 DESC, 3

  - id: drill_idle_calls
    values: [idle_ns]
    needs: [idle_causes]
    sql: |
      SELECT c.rank, c.step, host_call, c.source, sum(c.idle_ns)::BIGINT AS idle_ns,
        'figure-drill_tracks?longest=idle:' || url_encode(host_call) AS leads_to
      FROM idle_causes AS c JOIN drilled ON drilled.rank = c.rank AND drilled.step IS NOT DISTINCT FROM c.step
      WHERE coalesce(host_call, c.source) IS NOT NULL
      GROUP BY 1, 2, 3, 4
      QUALIFY row_number() OVER (PARTITION BY c.rank, c.step ORDER BY sum(c.idle_ns) DESC, host_call, c.source) <= 10
      ORDER BY 1, 2, 5 DESC, 3, 4

  - id: drill_operators
    chart: ranking
    y: name
    values: [rank_ns, peer_ns]
    needs: [step_comparison]
    capture: capture_device
    sql: |
      SELECT c.rank, c.step, name, calls, total_ns AS rank_ns, peer_ns, normal_ns,
        'figure-drill_tracks?longest=kernel:' || url_encode(name) AS leads_to
      FROM step_comparison AS c JOIN drilled ON drilled.rank = c.rank AND drilled.step IS NOT DISTINCT FROM c.step
      WHERE part = 'operator'
      QUALIFY row_number() OVER (PARTITION BY c.rank, c.step ORDER BY total_ns DESC, name) <= 10
      ORDER BY c.rank, c.step, total_ns DESC, name

  - id: drill_pipes
    chart: heatmap
    x: pipe
    y: op_type
    values: [busy_share]
    translate: [pipe]
    needs: [kernels, step_times]
    capture: capture_pipes
    sql: |
      WITH costliest AS (
        SELECT rank, drilled.step, op_type, sum(duration_ns) AS total_ns,
          [
            weighted_avg(aic_mac_ratio, aic_ns), weighted_avg(aic_mte1_ratio, aic_ns), weighted_avg(aic_mte2_ratio, aic_ns),
            weighted_avg(aic_fixpipe_ratio, aic_ns), weighted_avg(aic_scalar_ratio, aic_ns),
            weighted_avg(aiv_vec_ratio, aiv_ns), weighted_avg(aiv_mte2_ratio, aiv_ns), weighted_avg(aiv_mte3_ratio, aiv_ns),
            weighted_avg(aiv_scalar_ratio, aiv_ns)
          ] AS shares
        FROM kernels JOIN drilled USING (rank)
        WHERE kernels.start_ns >= drilled.start_ns AND kernels.start_ns < end_ns
          AND coalesce(aic_mac_ratio, aiv_vec_ratio) IS NOT NULL
        GROUP BY rank, drilled.step, op_type
        QUALIFY row_number() OVER (PARTITION BY rank, drilled.step ORDER BY total_ns DESC, op_type) <= 10
      )
      SELECT rank, step, op_type, pipe, if(isfinite(shares[number]), shares[number], NULL) AS busy_share
      FROM costliest, unnest([
        'aic_mac', 'aic_mte1', 'aic_mte2', 'aic_fixpipe', 'aic_scalar', 'aiv_vec', 'aiv_mte2', 'aiv_mte3', 'aiv_scalar'
      ]) WITH ORDINALITY AS pipes(pipe, number)
      ORDER BY rank, step, total_ns DESC, op_type, number

  - id: drill_calls
    values: [rank_ns]
    needs: [api_calls, step_comparison]
    capture: capture_host_calls
    sql: |
      SELECT c.rank, c.step, name, level, calls, total_ns AS rank_ns, peer_ns, normal_ns,
        'figure-drill_tracks?longest=call:' || url_encode(name) AS leads_to
      FROM step_comparison AS c JOIN drilled ON drilled.rank = c.rank AND drilled.step IS NOT DISTINCT FROM c.step
      LEFT JOIN (
        SELECT name, min(level) AS level FROM api_calls WHERE rank IN (SELECT rank FROM drilled) GROUP BY name
      ) USING (name)
      WHERE part = 'api'
      QUALIFY row_number() OVER (PARTITION BY c.rank, c.step ORDER BY total_ns DESC, name) <= 50
      -- A synchronisation lasts as long as the device is busy, which says nothing of the host.
      ORDER BY c.rank, c.step, name ILIKE '%synchronize%', total_ns DESC, name

  - id: drill_flame
    only: served
    chart: flame
    needs: [step_times, _host_spans]
    sql: FROM drilled_window
