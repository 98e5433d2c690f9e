figures:
  - id: findings
    chart: cards
    values: [gain_ns, step_share]
    filter: [severity]
    translate: [severity]
    needs: [findings]
    limit: 200
    sql: |
      SELECT message, evidence, action, source, severity, rule, ranks, nullif(gain_ns, 0) AS gain_ns, nullif(share, 0) AS step_share,
        message_key, evidence_key, action_key, message_args, leads_to
      FROM findings JOIN finding_leads USING (position) ORDER BY position

  - id: whatif
    only: served
    chart: whatif
    needs: [_graph_ranks]
    sql: |
      SELECT name AS op_type FROM _items WHERE kind = 'kernel' GROUP BY name ORDER BY sum(work_ns) DESC, name LIMIT 200

  - id: rule_checks
    filter: [state]
    translate: [state]
    needs: [step_times, rule_checks]
    sql: |
      SELECT rule, state, ranks_checked, message, message_key, message_args
      FROM rule_checks ORDER BY state, gain_ns DESC NULLS LAST, rule
