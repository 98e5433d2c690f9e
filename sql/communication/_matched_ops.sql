-- Which operators of different ranks are one call.
-- Grain: rank, op_id
-- Needs: communication_ops
--
-- A collective has the same name on all members. Sends and receives are numbered by each rank for itself, so the
-- n-th between two ranks on one side is paired with the n-th on the other.
WITH operators AS (
  SELECT
    ops.rank, op_id, name, kind, group_id, size, peer_positions,
    regexp_matches(kind, '(?i)send|recv|receive') AS is_p2p,
    CASE
      WHEN NOT is_p2p THEN NULL
      WHEN len(members) = 2 THEN list_filter(members, lambda member: member <> ops.rank)
      ELSE list_transform(peer_positions, lambda position: members[position + 1])
    END AS peers
  FROM communication_ops AS ops
  JOIN rank_groups AS own
    ON own.rank = ops.rank
    AND coalesce(own.group_key, own.group_tag::VARCHAR, '') = coalesce(ops.group_key, ops.group_tag::VARCHAR, '')
  JOIN groups USING (group_id)
),

ends AS (
  SELECT *, CASE kind WHEN 'send' THEN rank WHEN 'receive' THEN peer ELSE -1 END AS sender
  FROM (SELECT rank, op_id, group_id, kind, len(peers) AS peer_count, unnest(peers) AS peer FROM operators)
),

pairs AS (
  SELECT
    rank, op_id,
    concat_ws(' ', least(rank, peer), greatest(rank, peer), sender,
      row_number() OVER (PARTITION BY rank, group_id, peer, sender ORDER BY op_id)) AS pair
  FROM ends
  QUALIFY peer_count = 1 AND peer IS NOT NULL
),

keyed AS (
  SELECT
    *,
    CASE
      WHEN is_p2p THEN coalesce(pair, concat_ws(' ', 'alone', rank, op_id))
      ELSE concat_ws(' ', name, row_number() OVER (PARTITION BY rank, group_id, name ORDER BY op_id))
    END AS call
  FROM operators
  LEFT JOIN pairs USING (rank, op_id)
)

SELECT
  rank,
  op_id::BIGINT AS op_id,
  group_id,
  dense_rank() OVER (ORDER BY group_id, call) - 1 AS collective_id,
  if(is_p2p, 1 + coalesce(len(peers), 1), size)::BIGINT AS member_count
FROM keyed
