figures:
  - id: pass_kinds
    translate: [phase, mode]
    needs: [pass_kinds]
    sql: |
      SELECT coalesce(phase, 'forward') AS phase, mode, passes, tokens, median_ns, p99_ns, between_ns, before_ns, layers_ns, layers_idle_ns,
        after_ns, share
      FROM pass_kinds ORDER BY share DESC

  - id: passes_in_time
    chart: timeline
    y: rank
    series: phase
    translate: [phase]
    needs: [passes]
    limit: 20000
    sql: |
      SELECT rank, coalesce(phase, 'forward') AS phase, step, tokens, start_ns - zero_ns AS start_ns, pass_ns AS duration_ns,
        'drill?rank=' || rank || coalesce('&step=' || step, '') AS leads_to
      FROM passes JOIN clocks USING (rank) ORDER BY rank, step

  - id: layer_costs
    chart: bars
    x: layer
    values: [attention_ns, product_ns, experts_ns, exchange_ns, communication_ns, other_kernels_ns]
    stacked: true
    choose: [phase]
    translate: [phase]
    needs: [layer_costs]
    sql: |
      SELECT coalesce(phase, 'forward') AS phase, layer,
        sum(mean_ns) FILTER (role = 'attention') / count(DISTINCT rank) AS attention_ns,
        sum(mean_ns) FILTER (role = 'product') / count(DISTINCT rank) AS product_ns,
        sum(mean_ns) FILTER (role = 'experts') / count(DISTINCT rank) AS experts_ns,
        sum(mean_ns) FILTER (role = 'exchange') / count(DISTINCT rank) AS exchange_ns,
        sum(mean_ns) FILTER (role = 'communication') / count(DISTINCT rank) AS communication_ns,
        sum(mean_ns) FILTER (role NOT IN ('attention', 'product', 'experts', 'exchange', 'communication')) / count(DISTINCT rank) AS other_kernels_ns
      FROM layer_costs GROUP BY 1, 2 ORDER BY 1, 2

  - id: expert_layers
    chart: heatmap
    half: true
    x: rank
    y: layer
    values: [load, mean_ns]
    needs: [expert_layers]
    sql: SELECT rank, layer, load, mean_ns FROM expert_layers ORDER BY layer, rank

  - id: kernel_waits
    half: true
    needs: [kernel_waits, passes]
    limit: 64
    sql: |
      SELECT rank, sum(wait_ns)::BIGINT AS wait_ns, sum(last_calls)::BIGINT AS last_calls, sum(late_ns)::BIGINT AS came_late_ns
      FROM kernel_waits GROUP BY rank ORDER BY 4 DESC NULLS LAST, rank
