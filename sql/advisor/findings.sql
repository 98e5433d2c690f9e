-- Advice, ranked by the time that it would win in a step. One finding covers all the ranks on which it holds.
-- Grain: position
-- Needs: _advice
-- Audit: within_the_step: share BETWEEN 0 AND 1
--
-- Each gain is that of one change alone, so gains do not add up.
WITH gains AS (
  SELECT
    _advice.* REPLACE (coalesce(fitting_key, action_key) AS action_key),
    coalesce(stated_ns, if(is_trusted, gain_ns / steps, NULL)) AS won_ns,
    if(won_ns IS NULL, NULL, floor(greatest(0, least(won_ns, step_ns)))) AS gain,
    gain / nullif(step_ns, 0) AS part,
    -- The mean over ranks would be less than the gain where one rank's time holds the others up.
    if(gain > total_ns, most_ns, total_ns) AS own_ns
  FROM _advice
  LEFT JOIN _advised_gains USING (advice)
  LEFT JOIN _fitting_actions USING (action_key)
  LEFT JOIN (SELECT is_trusted FROM replay_fidelity) ON true
  WHERE NOT is_change OR coalesce(part >= least_share, true)
),

sentences AS (
  SELECT
    *,
    json_merge_patch(json_object('subject', subject, 'ranks', ranks, 'calls', round(calls, 1), 'total', round(own_ns), 'mean', round(total_ns)), message_args)::VARCHAR AS arguments,
    CASE
      WHEN gain > 1.01 * own_ns THEN if(budget = 'computing', 'evidence_with_launches', 'evidence_in_turn')
      WHEN evidence_key IS NOT NULL THEN evidence_key
      WHEN budget = 'job' THEN if(gain IS NULL, 'evidence_unreplayed', 'evidence_replayed')
      WHEN own_ns IS NULL THEN 'evidence_seen'
      WHEN own_ns > 1.01 * total_ns THEN 'evidence_worst_rank'
      WHEN calls IS NULL THEN 'evidence_time'
      ELSE 'evidence_calls'
    END AS shown_key
  FROM gains
)

SELECT
  row_number() OVER (
    ORDER BY rule IN ('slow_rank', 'slow_link') AND gain IS DISTINCT FROM 0 DESC, coalesce(gain, 0) DESC, budget = 'job' DESC,
      is_grave DESC, gain IS NULL DESC, own_ns DESC, rule, subject
  )::BIGINT AS position,  -- A rank or link at fault first, then whatever wins most.
  rule::VARCHAR AS rule,  -- The rule in `rule_checks`.
  CASE
    WHEN part >= getvariable('advice_high_share') OR is_grave THEN 'high'
    WHEN part >= getvariable('advice_medium_share') OR budget = 'job' THEN 'medium'
    ELSE 'low'
  END::VARCHAR AS severity,  -- high, medium or low.
  if(len(ranks) = 1, ranks[1], NULL)::BIGINT AS rank,  -- The rank, if it holds on one alone.
  ranks::BIGINT[] AS ranks,  -- All ranks on which it holds; empty for the job as a whole.
  subject::VARCHAR AS subject,  -- The operator type, call, rank, link or setting concerned.
  budget::VARCHAR AS budget,  -- The part of a step that it concerns: computing, communication or idle; or job, memory or accuracy.
  gain::BIGINT AS gain_ns,  -- The most that it takes off a step, by the execution graph; NULL where there is no estimate. Not safe to sum.
  part::DOUBLE AS share,  -- Of a step.
  if(own_ns IS NULL, NULL, greatest(own_ns, gain))::BIGINT AS cost_ns,  -- Time that its calls take in a step on each of its ranks, hidden or not; or on the critical path, if that is more. Not safe to sum.
  render(message_key, arguments) AS message,
  render(shown_key, arguments)::VARCHAR AS evidence,  -- What was measured, in English.
  render(action_key, arguments)::VARCHAR AS action,  -- What to do, in English.
  source::VARCHAR AS source,  -- A line of the job's code that causes it; NULL without stacks.
  message_key,
  shown_key::VARCHAR AS evidence_key,  -- Key of `evidence`, which takes `message_args` too.
  action_key::VARCHAR AS action_key,  -- Key of `action`, which takes `message_args` too.
  arguments AS message_args
FROM sentences
ORDER BY position
