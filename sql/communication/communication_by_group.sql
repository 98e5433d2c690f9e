-- Each rank's communication by step, group and kind of operator, and how much of it computing hid.
-- Scope: rank
-- Grain: rank, step, group_key, group_tag, kind
-- Needs: communication_ops
-- Audit: exposed_fits: exposed_ns BETWEEN 0 AND total_ns
--
-- Overlapped stretches end where operators do, so an operator's hidden time is a difference of their running total.
WITH hidden AS MATERIALIZED (
  SELECT rank, start_ns + duration_ns AS end_ns, sum(duration_ns) OVER (PARTITION BY rank ORDER BY start_ns) AS so_far_ns
  FROM activity
  WHERE state = 'overlapped'
),

totals AS (
  SELECT
    ops.rank, step, group_key, group_tag, kind,
    count(*) AS calls,
    sum(duration_ns) AS total_ns,
    max(duration_ns) AS max_ns,
    sum(duration_ns - coalesce(at_end.so_far_ns, 0) + coalesce(at_start.so_far_ns, 0)) FILTER (kernel_id IS NOT NULL) AS exposed_ns,
    sum(payload_bytes) AS payload_bytes,
    sum(moved_bytes) AS moved_bytes
  FROM communication_ops AS ops
  ASOF LEFT JOIN hidden AS at_start ON at_start.rank = ops.rank AND at_start.end_ns <= start_ns
  ASOF LEFT JOIN hidden AS at_end ON at_end.rank = ops.rank AND at_end.end_ns <= start_ns + duration_ns
  GROUP BY ALL
)

SELECT
  rank, step, group_key, group_tag, role, kind, calls, total_ns, max_ns,
  exposed_ns::BIGINT AS exposed_ns,  -- The part that no computing hid. Groups that communicate at once each count it.
  payload_bytes::BIGINT AS payload_bytes,  -- Summed size of the tensors.
  moved_bytes::BIGINT AS moved_bytes  -- Traffic that this rank put on its links.
FROM totals
LEFT JOIN declared_groups USING (rank, group_key)
ORDER BY rank, step, total_ns DESC
