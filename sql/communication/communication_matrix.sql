-- Traffic of each link by step and group, in global ranks. Safe to sum; on-chip copies are left out.
-- Grain: step, group_id, src_rank, dst_position, transport
-- Needs: _rank_links
-- Audit: not_negative: bytes >= 0 AND transit_ns >= 0
WITH ids AS (
  SELECT rank, group_key, min(group_id) AS group_id FROM rank_groups GROUP BY ALL
),

members AS (
  SELECT group_id, unnest(members) AS member, generate_subscripts(members, 1) - 1 AS dst_position FROM groups
)

SELECT
  step,
  group_id,
  role,
  rank::BIGINT AS src_rank,  -- The rank that ran the copy. A receiver that pulls its data books the transfer itself.
  member::BIGINT AS dst_rank,  -- The other end, captured or not; NULL where its position cannot be mapped.
  dst_position::BIGINT AS dst_position,  -- Position of the other end in the group.
  transport,
  sum(bytes)::BIGINT AS bytes,  -- Moved.
  sum(transit_ns)::BIGINT AS transit_ns,  -- Summed time of the transfers.
  (sum(bytes) / nullif(sum(transit_ns), 0))::DOUBLE AS gb_per_s  -- Bytes over transit time. To aggregate, divide the sums.
FROM _rank_links
LEFT JOIN ids USING (rank, group_key)
LEFT JOIN groups USING (group_id)
LEFT JOIN members USING (group_id, dst_position)
WHERE transport IS DISTINCT FROM 'LOCAL' AND dst_position IS DISTINCT FROM src_position AND bytes > 0
GROUP BY ALL
ORDER BY step, src_rank, dst_rank, group_id
