-- The claims that matter, merged by rule and subject, before the execution graph says what they win.
-- Grain: rule, subject
-- Needs: claims
--
-- A claim states its own `gain_ns`, or says what would change: `saved_ns` is the time that it takes off its rank's
-- device. A replay takes time in proportion to the graph, so a large one is replayed only for the largest claims.
WITH job AS MATERIALIZED (
  SELECT sum(steps) AS rank_steps, avg(steps) AS steps, sum(total_ns) / sum(steps) AS step_ns FROM _rank_budgets WHERE is_counted
),

claimed AS (
  SELECT
    claims.* REPLACE (coalesce(claims.source, kernels.source) AS source), steps, is_counted,
    budget = 'job' OR coalesce(is_always, false) OR CASE budget
      WHEN 'computing' THEN sum(claims.total_ns) OVER on_rank >= getvariable('advice_computing_share') * computing_ns
      ELSE coalesce(sum(coalesce(gain_ns, saved_ns)) OVER on_rank >= getvariable('advice_step_share') * budgets.total_ns, true)
    END AS matters,
    sum(claims.total_ns / steps) OVER on_rank AS rank_ns
  FROM claims
  LEFT JOIN _rank_budgets AS budgets USING (rank)
  LEFT JOIN (SELECT rank, budget, pool, source FROM _kernel_groups) AS kernels USING (rank, budget, pool)
  WINDOW on_rank AS (PARTITION BY model, subject, rank)
),

merged AS (
  SELECT
    model, subject,
    any_value(budget) AS budget,
    sum(CASE WHEN budget = 'job' THEN gain_ns / job.steps WHEN is_counted THEN gain_ns / rank_steps ELSE 0 * gain_ns END) AS stated_ns,
    max(saved_ns) IS NOT NULL AS is_change,
    sum(saved_ns / claimed.steps) / count(DISTINCT rank) AS saved_ns,
    -- Kernels are worth naming even where their time is hidden.
    if(bool_or(is_always OR budget = 'computing'), 0, coalesce(max(least_share), getvariable('advice_step_share'))) AS least_share,
    bool_or(is_grave) AS is_grave,
    list_sort(list_distinct(list(rank) || flatten(list(ranks)))) AS ranks,
    sum(calls / claimed.steps) / count(DISTINCT rank) AS calls,
    sum(total_ns / claimed.steps) / count(DISTINCT rank) AS total_ns,
    max(rank_ns) AS most_ns,
    arg_min(
      {'key': message_key, 'facts': message_args, 'action': action_key, 'evidence': evidence_key, 'source': source},
      (-coalesce(gain_ns, saved_ns, 0), -coalesce(total_ns, 0), rank, pool)
    ) AS worst
  FROM claimed, job
  WHERE matters IS NOT false
  GROUP BY model, subject
)

SELECT
  row_number() OVER (ORDER BY is_change DESC, saved_ns DESC, model, subject)::BIGINT AS advice,
  (is_change AND advice <= greatest(
    getvariable('_fewest_replayed_findings'), getvariable('_nodes_for_advice') / (SELECT sum(nodes) FROM _graph_ranks)
  ))::BOOLEAN AS is_replayed,
  is_change::BOOLEAN AS is_change,
  model::VARCHAR AS model,
  regexp_replace(model, '^_?(rule_)?', '')::VARCHAR AS rule,
  subject::VARCHAR AS subject,
  budget::VARCHAR AS budget,
  job.steps::DOUBLE AS steps,
  step_ns::DOUBLE AS step_ns,
  stated_ns::DOUBLE AS stated_ns,
  least_share::DOUBLE AS least_share,
  coalesce(is_grave, false)::BOOLEAN AS is_grave,
  ranks::BIGINT[] AS ranks,
  calls::DOUBLE AS calls,
  total_ns::DOUBLE AS total_ns,
  most_ns::DOUBLE AS most_ns,
  worst.key AS message_key,
  coalesce(worst.facts, '{}') AS message_args,
  worst.action::VARCHAR AS action_key,
  worst.evidence::VARCHAR AS evidence_key,
  worst.source::VARCHAR AS source
FROM merged, job
