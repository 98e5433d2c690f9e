lead:
  id: accuracy_lead
  needs: [accuracy_remarks]
  sql: SELECT message_key, message_args FROM accuracy_remarks ORDER BY position

figures:
  - id: nan_origin
    needs: [nan_origin]
    sql: SELECT step, rank, name, slot, module, source, code FROM nan_origin ORDER BY rank

  - id: nan_spread
    chart: heatmap
    x: rank
    y: step
    values: [nan_share]
    needs: [probe_tensors]
    sql: |
      SELECT rank, step, avg((isnan(max) OR max = 'inf'::DOUBLE)::INTEGER) AS nan_share
      FROM probe_tensors WHERE max IS NOT NULL AND NOT is_placeholder GROUP BY rank, step ORDER BY step, rank

  - id: training_anomalies
    needs: [training_anomalies]
    limit: 100
    sql: SELECT step, rank, module, message_key, message_args FROM training_anomalies ORDER BY position

  - id: training_norms
    chart: lines
    x: step
    series: rank
    values: [norm]
    choose: [name]
    needs: [training_statistics]
    sql: |
      WITH shown AS (
        SELECT kind, name, min(place) AS place
        FROM (
          SELECT tensor_kind AS kind, name, position AS place FROM training_anomalies
          UNION ALL
          SELECT kind, arg_max(name, (position, name)), 1000 FROM training_statistics WHERE NOT is_incoming GROUP BY kind
        )
        GROUP BY kind, name ORDER BY place, kind LIMIT 8
      )
      SELECT name || ' (' || kind || ')' AS name, rank, step, max(norm) AS norm
      FROM training_statistics JOIN shown USING (kind, name)
      WHERE norm IS NOT NULL AND (rank < 4 OR rank IN (SELECT rank FROM training_anomalies WHERE position <= 3))
      GROUP BY place, kind, shown.name, name, rank, step ORDER BY place, 1, rank, step
