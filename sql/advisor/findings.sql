-- Advice, ranked by the time that it would win in a step. One finding covers all the ranks on which it holds.
-- Grain: position
-- Needs: claims
-- Audit: within_the_step: share BETWEEN 0 AND 1
--
-- Each rule claims time from a budget: a rank's computing, communication or idle time, or the job's, as the replay
-- gives it. No time is counted twice. Of claims on the same kernels or transfer (a pool), the largest counts; a rank
-- at fault has its excess under the diagnosis alone; and waiting counts only as far as the diagnosis leaves it open.
WITH job AS MATERIALIZED (
  SELECT sum(steps) AS rank_steps, avg(steps) AS job_steps, sum(total_ns) / sum(steps) AS step_ns FROM _rank_budgets WHERE is_counted
),

claimed AS MATERIALIZED (
  SELECT
    claims.*, regexp_replace(model, '^_?(rule_)?', '') AS rule, steps, is_counted, cause,
    budget = 'job' OR coalesce(is_always, false) OR CASE budget
      WHEN 'computing' THEN sum(claims.total_ns) OVER on_rank >= getvariable('advice_computing_share') * computing_ns
      ELSE coalesce(sum(gain_ns) OVER on_rank >= getvariable('advice_step_share') * budgets.total_ns, true)
    END AS matters
  FROM claims
  LEFT JOIN _rank_budgets AS budgets USING (rank)
  LEFT JOIN (SELECT rank, cause FROM slow_ranks WHERE lost_ns IS NOT NULL) USING (rank)
  WINDOW on_rank AS (PARTITION BY model, subject, rank)
),

won AS (
  SELECT
    *,
    CASE
      WHEN budget = 'job' THEN gain_ns / job_steps
      WHEN NOT is_counted OR (cause = 'host' AND budget = 'idle') OR (cause = 'compute' AND budget = 'computing')
        OR (pool IS NOT NULL AND row_number() OVER (PARTITION BY rank, budget, pool ORDER BY gain_ns DESC, rule) > 1)
        THEN 0 * gain_ns
      ELSE gain_ns / rank_steps
    END AS won_ns
  FROM claimed, job
  WHERE matters IS NOT false
),

merged AS MATERIALIZED (
  SELECT
    rule, subject,
    any_value(budget) AS budget,
    any_value(step_ns) AS step_ns,
    sum(won_ns) AS won_ns,
    sum(gain_ns) AS claimed_ns,
    bool_or(is_grave) AS is_grave,
    list_sort(list_distinct(list(rank) || flatten(list(ranks)))) AS ranks,
    sum(calls / steps) / count(DISTINCT rank) AS calls,
    sum(total_ns / steps) / count(DISTINCT rank) AS total_ns,
    arg_min(
      {'rank': rank, 'key': message_key, 'facts': message_args, 'action': action_key},
      (-coalesce(gain_ns, 0), -coalesce(total_ns, 0), rank, pool)
    ) AS worst
  FROM won
  GROUP BY rule, subject
),

explained AS (
  SELECT
    * EXCLUDE (won_ns, diagnosed_ns),
    least(merged.won_ns, sum(merged.won_ns) OVER (PARTITION BY rule ORDER BY subject DESC) - diagnosed_ns) AS open_ns,
    CASE
      WHEN rule <> 'waiting' THEN merged.won_ns
      WHEN subject = 'pipeline' THEN open_ns
      -- The rest of a wait in collectives is the pipeline's shape, which evening the ranks out would not change.
      ELSE greatest(0, least(open_ns, ideal_ns - diagnosed_ns))
    END AS won_ns
  FROM merged,
    -- A heavy stage causes more waiting than moving its layers wins back.
    (
      SELECT greatest(sum(won_ns), (SELECT max(lost_ns / job_steps) FROM what_if, job WHERE suspect = 'heavy_stages'), 0) AS diagnosed_ns
      FROM merged
      WHERE budget = 'job'
    ),
    (SELECT max(lost_ns / job_steps) AS ideal_ns FROM what_if, job WHERE suspect = 'ideal')
),

capped AS (
  SELECT
    *,
    floor(step_ns - coalesce(sum(won_ns) OVER (
      ORDER BY budget = 'job' DESC, won_ns DESC, rule, subject ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), 0)) AS left_ns,
    if(won_ns IS NULL, NULL, greatest(0, least(floor(won_ns), left_ns))) AS gain,
    gain / nullif(step_ns, 0) AS part,
    json_merge_patch(
      json_object('subject', subject, 'ranks', ranks, 'calls', round(calls, 1), 'total', round(total_ns)), coalesce(worst.facts, '{}')
    )::VARCHAR AS arguments,
    CASE
      WHEN budget = 'job' THEN if(gain IS NULL, 'evidence_unreplayed', 'evidence_replayed')
      WHEN total_ns IS NULL THEN 'evidence_seen'
      WHEN calls IS NULL THEN 'evidence_time'
      WHEN won_ns = 0 AND claimed_ns > 0 AND rule <> 'waiting' THEN 'evidence_counted_elsewhere'
      ELSE 'evidence_calls'
    END AS evidence_key
  FROM explained
  WHERE rule <> 'waiting' OR open_ns >= getvariable('advice_waiting_share') * step_ns
)

SELECT
  row_number() OVER (
    ORDER BY coalesce(gain, 0) DESC, budget = 'job' DESC, coalesce(is_grave, false) DESC, gain IS NULL DESC, total_ns DESC, rule, capped.subject
  )::BIGINT AS position,  -- 1 wins most.
  rule::VARCHAR AS rule,  -- The rule in `rule_checks`.
  CASE
    WHEN part >= getvariable('advice_high_share') OR is_grave THEN 'high'
    WHEN part >= getvariable('advice_medium_share') OR budget = 'job' THEN 'medium'
    ELSE 'low'
  END::VARCHAR AS severity,  -- high, medium or low.
  if(len(ranks) = 1, ranks[1], NULL)::BIGINT AS rank,  -- The rank, if it holds on one alone.
  ranks::BIGINT[] AS ranks,  -- All ranks on which it holds; empty for the job as a whole.
  capped.subject::VARCHAR AS subject,  -- The operator type, call, rank, link or setting concerned.
  gain::BIGINT AS gain_ns,  -- The most that it takes off a step; NULL where there is no estimate. Safe to sum.
  part::DOUBLE AS share,  -- Of a step.
  total_ns::BIGINT AS cost_ns,  -- Time that its calls take in a step on each of its ranks, hidden or not. Not safe to sum.
  render(worst.key, arguments) AS message,
  render(evidence_key, arguments)::VARCHAR AS evidence,  -- What was measured, in English.
  render(worst.action, arguments)::VARCHAR AS action,  -- What to do, in English.
  source::VARCHAR AS source,  -- A line of the job's code that causes it; NULL without stacks.
  worst.key AS message_key,
  evidence_key::VARCHAR AS evidence_key,  -- Key of `evidence`, which takes `message_args` too.
  worst.action::VARCHAR AS action_key,  -- Key of `action`, which takes `message_args` too.
  arguments AS message_args
FROM capped
LEFT JOIN _source_lines AS lines ON lines.rank = worst.rank AND lines.subject = capped.subject
ORDER BY position
