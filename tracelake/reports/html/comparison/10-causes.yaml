figures:
  - id: causes
    chart: waterfall
    y: cause
    values: [change_ns]
    translate: [cause]
    sql: |
      WITH ranked AS (SELECT *, row_number() OVER (ORDER BY abs(change_ns) DESC, position) <= 9 AS is_shown FROM compare_causes)
      SELECT if(is_shown, cause, 'all_others') AS cause, sum(change_ns)::BIGINT AS change_ns,
        sum(induced_ns)::BIGINT AS induced_ns, sum(base_ns)::BIGINT AS base_ns, sum(new_ns)::BIGINT AS new_ns
      FROM ranked GROUP BY is_shown, 1 ORDER BY is_shown DESC, abs(sum(change_ns)) DESC

  - id: rank_changes
    translate: [name]
    values: [change_ns]
    limit: 200
    sql: |
      SELECT rank, name, base_ns, new_ns, change_ns FROM _rank_changes
      QUALIFY count(DISTINCT rank) OVER () > 1 ORDER BY abs(change_ns) DESC, rank, name
