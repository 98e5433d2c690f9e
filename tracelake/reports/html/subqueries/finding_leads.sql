-- The figure that bears each finding out.
SELECT position,
  CASE
    WHEN starts_with(rule, 'memory_') AND rule <> 'memory_ops' THEN 'memory'
    WHEN rule = 'training_anomaly' THEN 'accuracy'
    WHEN rule = 'slow_stage' THEN 'figure-stages'
    WHEN rule = 'slow_link' THEN 'figure-matrix'
    WHEN budget = 'capture' THEN 'problems'
    WHEN budget = 'communication' THEN 'communication'
    WHEN budget = 'idle' THEN 'figure-drill_idle' || coalesce('?rank=' || coalesce(rank, ranks[1]), '')
    WHEN budget <> 'computing' THEN 'drill' || coalesce('?rank=' || coalesce(rank, ranks[1]), '')
    WHEN subject IN (SELECT op_type FROM operator_ranking) AND EXISTS (FROM kernel_origins)
      THEN 'figure-operator_origins?operator_origins.op_type=' || url_encode(subject)
    ELSE 'operators'
  END AS leads_to
FROM findings
