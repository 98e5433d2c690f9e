-- Each communication operator with its lane: the calls that all of the lane's ranks make in the same order.
-- Needs: communication_ops
--
-- A lane is one kind of collective in one group, or one direction between two ranks. It is NULL for a send or
-- receive whose other end is not recorded.
WITH sized AS (
  -- Only small lists travel with each operator: a group may have thousands of members.
  SELECT group_id, size, if(len(members) = 2, members, NULL) AS pair, size > len(captured_ranks) AS lacks_members FROM groups
),

seats AS (
  SELECT group_id, unnest(members) AS seated, generate_subscripts(members, 1) - 1 AS position FROM groups
),

operators AS (
  SELECT
    ops.rank, op_id, step, kind, sequence, start_ns, duration_ns, payload_bytes, own.group_id, size, lacks_members,
    is_p2p(kind) AS is_p2p,
    len(peer_positions) AS peer_count,
    if(is_p2p, coalesce(pair[1] + pair[2] - ops.rank, seated), NULL) AS peer,
    CASE
      WHEN NOT regexp_matches(kind, '(?i)recv|receive') THEN 1
      WHEN NOT regexp_matches(kind, '(?i)send') THEN -1
      ELSE 0
    END AS direction,
    CASE direction WHEN 1 THEN ops.rank WHEN -1 THEN peer END AS sender
  FROM communication_ops AS ops
  JOIN rank_groups AS own
    ON own.rank = ops.rank
    AND coalesce(own.group_key, own.group_tag::VARCHAR, '') = coalesce(ops.group_key, ops.group_tag::VARCHAR, '')
  JOIN sized USING (group_id)
  LEFT JOIN seats
    ON seats.group_id = own.group_id AND seats.position = if(len(peer_positions) = 1, peer_positions[1], NULL)
)

SELECT
  rank,
  op_id::BIGINT AS op_id,
  step,
  group_id,
  CASE
    WHEN NOT is_p2p THEN concat_ws(' ', group_id, kind)
    WHEN peer IS NOT NULL THEN concat_ws(' ', group_id, least(rank, peer), greatest(rank, peer), sender)
  END::VARCHAR AS lane,
  if(lane IS NULL, -1, dense_rank() OVER (ORDER BY lane))::BIGINT AS lane_number,
  dense_rank() OVER (ORDER BY group_id)::BIGINT AS group_number,
  is_p2p::BOOLEAN AS is_p2p,
  peer::BIGINT AS peer,
  direction::BIGINT AS direction,  -- 1 for a send, -1 for a receive, 0 for a batch of both.
  -- Each rank numbers its sends and receives for itself.
  if(is_p2p, NULL, sequence)::BIGINT AS sequence,
  start_ns + duration_ns AS end_ns,
  duration_ns,
  if(is_p2p, 1 + greatest(peer_count, 1), size)::BIGINT AS member_count,
  coalesce(if(peer IS NULL, lacks_members, peer NOT IN (SELECT rank FROM communication_ops)), false)::BOOLEAN AS lacks_members
FROM operators
