figures:
  - id: runs
    translate: [verdict, trend]
    capture: page_no_runs
    limit: 20000
    sql: |
      WITH worst AS (FROM troubles QUALIFY row_number() OVER (PARTITION BY run ORDER BY place, message_args) = 1),
      faults AS (SELECT run, message_key, message_args FROM run_health WHERE verdict NOT IN ('healthy', 'cannot_tell')),
      outcomes AS (FROM (FROM worst UNION ALL BY NAME FROM faults) QUALIFY row_number() OVER (PARTITION BY run ORDER BY place NULLS FIRST) = 1)
      SELECT run, strftime(make_timestamp_ns(s.captured_ns), '%Y-%m-%d %H:%M') AS captured, s.rank_count, coalesce(trouble, h.verdict) AS verdict,
        s.step_ns, change, if(is_regression, 'regression', NULL) AS trend, labels,
        outcomes.message_key, outcomes.message_args, outcomes.message_key IS NOT NULL OR is_regression AS is_marked
      FROM run_summaries AS s LEFT JOIN run_health AS h USING (run) LEFT JOIN run_trends USING (run) LEFT JOIN outcomes USING (run)
      LEFT JOIN (SELECT run, labels FROM runs) USING (run)
      ORDER BY s.captured_ns DESC NULLS LAST, run
