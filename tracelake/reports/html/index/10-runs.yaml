figures:
  - id: runs
    translate: [verdict, trend]
    capture: page_no_runs
    limit: 20000
    sql: |
      SELECT run, strftime(make_timestamp_ns(s.captured_ns), '%Y-%m-%d %H:%M') AS captured, s.rank_count, h.verdict,
        s.step_ns, change, if(is_regression, 'regression', NULL) AS trend,
        if(h.verdict IN ('healthy', 'cannot_tell'), NULL, message_key) AS message_key, message_args
      FROM run_summaries AS s LEFT JOIN run_health AS h USING (run) LEFT JOIN run_trends USING (run)
      ORDER BY s.captured_ns DESC NULLS LAST, run
