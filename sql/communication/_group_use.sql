-- The groups that each rank used, and what its links and tasks show of them.
-- Scope: rank
WITH seen AS (
  SELECT rank, group_key, group_tag, count(*) AS calls, max(list_max(peer_positions)) AS last_position
  FROM communication_ops
  GROUP BY ALL
  UNION ALL BY NAME
  SELECT rank, group_key, min(src_position) AS position, max(greatest(src_position, dst_position)) AS last_position
  FROM _rank_links
  GROUP BY ALL
)

SELECT
  rank,
  group_key,
  coalesce(TRY_CAST(right(group_key, 3) AS BIGINT), group_tag)::BIGINT AS group_tag,
  coalesce(sum(calls), 0) AS calls,
  min(position)::BIGINT AS position,
  max(last_position)::BIGINT AS last_position
FROM seen
GROUP BY ALL
