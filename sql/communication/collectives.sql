-- One row per collective, or per exchange between a sender and its receiver.
-- Grain: collective_id
-- Needs: collective_members
SELECT
  collective_id,
  any_value(group_id) AS group_id,
  min(step) AS step,
  arg_min(name, rank)::VARCHAR AS name,  -- Its name on the lowest rank.
  max(kind)::VARCHAR AS kind,  -- Such as allReduce or batchSendRecv; send for a send with its receive.
  max(member_count)::BIGINT AS member_count,  -- Members; NULL where the size of the group is not known.
  count(*)::BIGINT AS captured_count,  -- Members on which it was found.
  bool_and(is_complete)::BOOLEAN AS is_complete,  -- No member is known to be missing.
  max(payload_bytes)::BIGINT AS payload_bytes,  -- Size of the tensor.
  min(transfer_ns)::BIGINT AS transfer_ns,  -- Moving data.
  max(wait_ns)::BIGINT AS longest_wait_ns,  -- The wait of the first member to arrive.
  sum(wait_ns)::BIGINT AS total_wait_ns,  -- Summed over the captured members.
  if(
    bool_and(is_complete) AND count(*) > 1, arg_min(rank, (duration_ns, rank)), NULL
  )::BIGINT AS last_rank  -- The member that arrived last; NULL if it may be one that was not captured.
FROM collective_members
GROUP BY collective_id
ORDER BY collective_id
