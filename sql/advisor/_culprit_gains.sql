-- What mending each rank at fault wins. Ranks that hide each other, or are too many to list, are mended together.
-- Needs: slow_ranks
WITH costs AS (
  SELECT
    *,
    count(*) OVER () > 1 AND (
      count(*) OVER () > getvariable('_listed_culprits') OR 2 * coalesce(sum(lost_ns) OVER (), 0) < together_ns
    ) IS true AS are_together,
    row_number() OVER (ORDER BY excess_ns DESC, rank) AS place
  FROM slow_ranks
  JOIN (SELECT rank, action_key FROM _rank_faults) USING (rank)
  LEFT JOIN (SELECT lost_ns AS together_ns FROM what_if WHERE suspect = 'all_ranks') ON true
)

SELECT
  if(are_together, list(rank) OVER (), [rank])::BIGINT[] AS ranks,
  'job'::VARCHAR AS budget,
  cause,
  if(are_together, count(*) OVER () || ' ranks', 'rank ' || rank)::VARCHAR AS subject,
  if(are_together, together_ns, lost_ns)::BIGINT AS gain_ns,
  message_key,
  message_args,
  action_key::VARCHAR AS action_key
FROM costs
QUALIFY NOT are_together OR row_number() OVER (ORDER BY place) = 1
