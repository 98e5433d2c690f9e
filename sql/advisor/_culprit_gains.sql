-- What all ranks at fault cost together, shared out among them. Their own costs do not add up: two may hide each other.
-- Needs: slow_ranks
WITH costs AS (
  SELECT
    *,
    (SELECT lost_ns FROM what_if WHERE suspect = 'all_ranks') AS together_ns,
    sum(lost_ns) OVER () AS apart_ns
  FROM slow_ranks
  JOIN (SELECT rank, action_key FROM _rank_faults) USING (rank)
)

SELECT
  rank,
  'job'::VARCHAR AS budget,
  cause,
  detail,
  if(count(*) OVER () > 8, cause || ': ' || detail, 'rank ' || rank)::VARCHAR AS subject,
  CASE
    WHEN apart_ns > together_ns THEN lost_ns / apart_ns * together_ns
    ELSE coalesce(lost_ns, 0) + (together_ns - apart_ns) * (excess_ns / sum(excess_ns) OVER ())
  END::BIGINT AS gain_ns,
  message_key,
  message_args,
  action_key::VARCHAR AS action_key
FROM costs
