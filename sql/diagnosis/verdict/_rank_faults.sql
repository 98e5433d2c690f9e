-- The fault that takes most of each culprit's time.
-- Grain: rank
-- Needs: _found_faults
WITH faults AS (
  SELECT
    rank, test, sum(excess_ns) AS excess_ns, list(DISTINCT step ORDER BY step) AS steps,
    arg_max({'cause': cause, 'detail': detail, 'culprit': culprit, 'key': message_key, 'facts': message_args, 'action': action_key}, (excess_ns, step)) AS worst
  FROM _found_faults
  GROUP BY rank, test
  QUALIFY row_number() OVER (PARTITION BY rank ORDER BY sum(excess_ns) DESC, test) = 1
)

SELECT
  rank,
  worst.cause::VARCHAR AS cause,
  worst.detail::VARCHAR AS detail,
  worst.culprit::VARCHAR AS culprit,
  excess_ns::BIGINT AS excess_ns,
  steps::BIGINT[] AS steps,
  worst.key AS message_key,
  json_merge_patch(
    json_object('rank', rank, 'test', test, 'held', len(steps), 'steps', step_count, 'excess_ns', excess_ns::BIGINT), worst.facts
  ) AS message_args,
  worst.action::VARCHAR AS action_key
FROM faults
LEFT JOIN (SELECT rank, count(*) AS step_count FROM _peer_steps GROUP BY rank) USING (rank)
