figures:
  - id: problems
    translate: [severity]
    needs: [problems]
    limit: 500
    sql: |
      SELECT severity, list(rank ORDER BY rank) FILTER (rank IS NOT NULL) AS ranks,
        if(count(*) = 1, min(path), parse_filename(min(path))) AS path, message, message_key, message_args
      FROM problems GROUP BY severity, message, message_key, message_args ORDER BY severity, min(rank) NULLS FIRST, message

  - id: analyses
    needs: [step_times, analyses]
    sql: SELECT table_name, message, message_key, message_args FROM analyses WHERE state <> 'done' ORDER BY analysis
