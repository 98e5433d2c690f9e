figures:
  - id: slow_links
    needs: [slow_links]
    limit: 500
    values: [excess_ns]
    sql: |
      SELECT src_rank, dst_rank, transport, steps, gb_per_s, normal_gb_per_s, excess_ns,
        'drill?rank=' || coalesce(rank, src_rank) || coalesce('&step=' || steps[1], '') AS leads_to
      FROM slow_links ORDER BY excess_ns DESC, src_rank, dst_rank

  - id: wait_roots
    chart: ranking
    half: true
    y: root_rank
    values: [wait_ns]
    needs: [wait_chain]
    capture: capture_communication
    limit: 12
    sql: |
      SELECT root_rank, sum(wait_ns)::BIGINT AS wait_ns, count(DISTINCT rank) AS waiters,
        root_rank IN (SELECT rank FROM slow_ranks) AS is_marked, 'drill?rank=' || root_rank AS leads_to
      FROM wait_chain WHERE NOT is_ordinary GROUP BY root_rank ORDER BY wait_ns DESC, root_rank

  - id: waits
    chart: heatmap
    half: true
    x: waited_for
    y: rank
    values: [wait_ns]
    needs: [wait_chain]
    capture: capture_communication
    limit: 30000
    sql: |
      SELECT rank, waited_for, sum(wait_ns)::BIGINT AS wait_ns, sum(calls)::BIGINT AS calls, 'drill?rank=' || waited_for AS leads_to
      FROM wait_chain GROUP BY ALL ORDER BY wait_ns DESC, rank, waited_for

  - id: matrix
    chart: heatmap
    half: true
    x: dst_rank
    y: src_rank
    values: [gb_per_s, bytes, transit_ns]
    choose: [group_name]
    filter: [transport]
    translate: [group_name]
    needs: [communication_matrix]
    capture: capture_links
    limit: 50000
    sql: |
      WITH named AS (
        SELECT group_id, role,
          concat_ws(' ', role, '[' || array_to_string(members[:4], ', ') || if(len(members) > 4, ', …]', ']'), '#' || right(group_id, 4)) AS name
        FROM groups
      ),
      links AS (
        -- Each link counts under all groups, under its group's role, and under its own group.
        SELECT unnest(['all_groups', named.role, name]) AS group_name, unnest([0, 1, 2]) AS depth,
          m.src_rank, m.dst_rank, m.transport, m.step, m.bytes, m.transit_ns, suspect, is_slow IS true AS is_slow
        FROM communication_matrix AS m
        LEFT JOIN named USING (group_id)
        LEFT JOIN (SELECT DISTINCT group_id, step, src_rank, dst_rank, transport, suspect, is_slow FROM _link_steps WHERE is_slow) AS slow
          ON (slow.group_id, slow.step, slow.src_rank, slow.dst_rank, slow.transport)
          IS NOT DISTINCT FROM (m.group_id, m.step, m.src_rank, m.dst_rank, m.transport)
      )
      SELECT group_name, src_rank, dst_rank, transport,
        -- A link that carries a few bytes shows its latency, not its bandwidth.
        coalesce(
          sum(bytes) FILTER (is_slow) / sum(transit_ns) FILTER (is_slow),
          if(sum(bytes) >= 0.01 * max(sum(bytes)) OVER (PARTITION BY group_name), sum(bytes) / nullif(sum(transit_ns), 0), NULL)
        ) AS gb_per_s,
        sum(bytes)::BIGINT AS bytes, sum(transit_ns)::BIGINT AS transit_ns,
        list(DISTINCT step) FILTER (is_slow) AS slow_in_steps, bool_or(is_slow) AS is_marked,
        'drill?rank=' || coalesce(min(suspect), src_rank) || coalesce('&step=' || arg_max(step, (transit_ns, step)) FILTER (is_slow), '') AS leads_to
      FROM links WHERE group_name IS NOT NULL GROUP BY depth, group_name, src_rank, dst_rank, transport
      ORDER BY depth, min(src_rank) OVER (PARTITION BY group_name), group_name, src_rank, dst_rank, transport

  - id: collectives
    chart: ranking
    half: true
    y: kind
    values: [transfer_ns, wait_ns, unsplit_ns]
    stacked: true
    needs: [collective_members]
    capture: capture_communication
    limit: 12
    sql: |
      SELECT concat_ws(' · ', kind, role) AS kind, count(*) AS calls,
        sum(transfer_ns)::BIGINT AS transfer_ns, sum(wait_ns)::BIGINT AS wait_ns,
        sum(duration_ns) FILTER (transfer_ns IS NULL)::BIGINT AS unsplit_ns
      FROM collective_members LEFT JOIN groups USING (group_id) GROUP BY 1 ORDER BY sum(duration_ns) DESC, 1
