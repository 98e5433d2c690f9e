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
        message_key, evidence_key, action_key, message_args
      FROM findings ORDER BY position

  - id: rule_checks
    filter: [state]
    translate: [state]
    needs: [step_times, rule_checks]
    sql: |
      SELECT rule, state, ranks_checked, message, message_key, message_args
      FROM rule_checks ORDER BY state, gain_ns DESC NULLS LAST, rule
