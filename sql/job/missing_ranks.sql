-- Ranks of the job that were not captured, or whose dump held nothing usable.
-- Grain: rank
WITH named AS (
  SELECT world_size - 1 AS rank FROM parallel_sizes
  UNION ALL SELECT greatest(list_max(members), size - 1) FROM groups
  UNION ALL SELECT rank FROM ranks WHERE NOT is_rank_assumed
  UNION ALL SELECT rank FROM read_problems ANTI JOIN ranks USING (rank)
)

SELECT rank
-- A damaged number must not ask for billions of rows.
FROM (SELECT unnest(range(least(coalesce(max(rank), -1) + 1, 1_000_000))) AS rank FROM named)
ANTI JOIN ranks USING (rank)
ORDER BY rank
