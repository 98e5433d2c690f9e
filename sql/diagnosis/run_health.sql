-- The verdict on the run.
WITH judged AS (
  SELECT
    CASE
      WHEN EXISTS (FROM slow_ranks) THEN 'slow_rank'
      WHEN EXISTS (FROM missing_ranks) OR (SELECT count(DISTINCT rank) FROM operators_by_rank) < 2 THEN 'cannot_tell'
      ELSE 'healthy'
    END AS verdict,
    (SELECT list(rank) FROM slow_ranks) AS ranks
)

SELECT
  verdict::VARCHAR AS verdict,  -- healthy, slow_rank, slow_stage, uneven_data, slow_network or cannot_tell.
  NULL::DOUBLE AS slowdown,  -- The replayed time over the time with compute at its mean and transfers at their median.
  'verdict_' || verdict AS message_key,
  json_object('ranks', ranks) AS message_args,
  render(message_key, message_args) AS message
FROM judged
