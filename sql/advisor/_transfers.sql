-- Each communication operator's exposed time and traffic. The communication rules read this.
-- Scope: rank
-- Needs: communication_ops
--
-- Where operators run side by side, the time belongs to the one that began first. A rank without kernels has only its
-- steps' exposed share to go by.
WITH owners AS (
  SELECT
    rank, op_id, start_ns + duration_ns AS end_ns,
    greatest(start_ns, max(start_ns + duration_ns) OVER (
      PARTITION BY rank ORDER BY op_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    )) AS from_ns
  FROM communication_ops
  QUALIFY from_ns < end_ns
),

exposure AS (
  SELECT owners.rank, op_id, sum(duration_ns) AS exposed_ns
  FROM (FROM activity WHERE state = 'communicating') AS bare
  ASOF JOIN owners ON owners.rank = bare.rank AND from_ns <= start_ns
  GROUP BY ALL
),

shares AS (
  SELECT rank, sum(exposed_communication_ns) / nullif(sum(communication_ns), 0) AS exposed_share FROM step_times GROUP BY rank
),

tasks AS (
  SELECT rank, kernel_id, bool_or(transport = 'RDMA') AS is_rdma, sum(bytes) AS bytes, sum(transit_ns) AS transit_ns, sum(packets) AS packets
  FROM link_transfers
  GROUP BY ALL
),

reported AS (
  SELECT rank, name, bool_or(transport = 'RDMA') AS is_rdma, sum(bytes) AS bytes, sum(transit_ns) AS transit_ns, sum(packets) AS packets
  FROM reported_transfers
  WHERE bytes > 0 AND rank NOT IN (SELECT rank FROM tasks)
  GROUP BY ALL
),

unaligned AS (
  SELECT rank, kernel_id, sum(duration_ns) AS unaligned_ns, max(bytes) AS unaligned_bytes
  FROM communication_tasks
  WHERE bytes > 512 AND bytes % 512 <> 0 AND name IN ('Memcpy', 'Reduce_Inline') AND engine = 'SDMA' AND link <> 'ON_CHIP'
  GROUP BY ALL
)

SELECT
  rank,
  'communication'::VARCHAR AS budget,
  op_id::BIGINT AS pool,
  kind,
  name,
  duration_ns,
  if(kernel_id IS NULL, duration_ns * exposed_share, coalesce(exposure.exposed_ns, 0))::BIGINT AS exposed_ns,
  least(link_ns, duration_ns)::BIGINT AS link_ns,
  coalesce(tasks.is_rdma, reported.is_rdma)::BOOLEAN AS is_rdma,
  moved_bytes,
  coalesce(tasks.bytes / tasks.packets, reported.bytes / nullif(reported.packets, 0))::DOUBLE AS packet_bytes,
  coalesce(tasks.bytes / nullif(tasks.transit_ns, 0), reported.bytes / nullif(reported.transit_ns, 0))::DOUBLE AS gb_per_s,
  (kernel_id IS NOT NULL AND 2 * coalesce(exposure.exposed_ns, 0) < duration_ns)::BOOLEAN AS is_mostly_hidden,
  (unaligned_ns / nullif(tasks.transit_ns, 0))::DOUBLE AS unaligned_share,
  unaligned_bytes::BIGINT AS unaligned_bytes
FROM communication_ops
LEFT JOIN exposure USING (rank, op_id)
LEFT JOIN shares USING (rank)
LEFT JOIN tasks USING (rank, kernel_id)
LEFT JOIN unaligned USING (rank, kernel_id)
LEFT JOIN reported USING (rank, name)
