-- Each rank's part in each collective, send or receive: its waiting apart from the transfer.
-- Grain: collective_id, rank
-- Needs: _matched_ops
-- Audit: parts_add_up: duration_ns = wait_ns + transfer_ns
-- Audit: not_negative: least(wait_ns, transfer_ns) >= 0
--
-- Members finish together, so the shortest duration belongs to the last arrival and stands for the transfer. Only
-- durations are compared: the hosts' clocks need not agree. A member that was not captured may have been the last,
-- so then the links' transit time stands for the transfer.
WITH members AS (
  SELECT
    *,
    count(*) OVER call >= coalesce(member_count, 2) AS is_complete,
    min(duration_ns) OVER call AS shortest_ns,
    max(link_ns) OVER call AS busiest_link_ns,
    CASE
      WHEN is_complete THEN shortest_ns
      WHEN busiest_link_ns IS NOT NULL THEN least(shortest_ns, busiest_link_ns)
    END AS transfer_ns
  FROM _matched_ops
  JOIN communication_ops USING (rank, op_id)
  WINDOW call AS (PARTITION BY collective_id)
)

SELECT
  collective_id,
  group_id,
  rank,
  op_id::BIGINT AS op_id,  -- The row in `communication_ops`.
  kernel_id,
  step,
  name,
  kind,
  start_ns,
  duration_ns,
  transfer_ns::BIGINT AS transfer_ns,  -- Moving data; NULL where members are missing and links were not recorded.
  (duration_ns - transfer_ns)::BIGINT AS wait_ns,  -- Waiting for later members.
  payload_bytes,
  member_count::BIGINT AS member_count,  -- Members of the call; NULL where the size of the group is not known.
  is_complete::BOOLEAN AS is_complete  -- No member is known to be missing, so the transfer is the shortest duration.
FROM members
ORDER BY rank, op_id
