-- What each link carried in each step, and the class of links that it can be compared with.
-- Needs: communication_matrix or reported_transfers
--
-- Bandwidth depends on the size of the packets, so links are alike if they share a transport and about a packet size.
WITH packets AS (
  SELECT rank AS src_rank, group_id, sum(bytes * log2(packet)) / sum(bytes) AS log_size
  FROM (
    SELECT rank, group_key, bytes, packet_bytes AS packet FROM reported_transfers
    UNION ALL
    SELECT rank, group_key, bytes, bytes / packets
    FROM link_transfers JOIN communication_ops USING (rank, kernel_id) ANTI JOIN reported_transfers USING (rank)
  )
  JOIN rank_groups USING (rank, group_key)
  WHERE packet > 0 AND bytes > 0
  GROUP BY ALL
),

-- Without a matrix, the summary of operators still has each rank's traffic, though not where it went.
traffic AS (
  SELECT step, group_id, src_rank, dst_rank, transport, bytes, transit_ns FROM communication_matrix
  UNION ALL
  SELECT step, group_id, rank, NULL, transport, sum(bytes)::BIGINT, sum(transit_ns)::BIGINT
  FROM reported_transfers
  JOIN (SELECT rank, group_key, min(group_id) AS group_id FROM rank_groups GROUP BY ALL) USING (rank, group_key)
  WHERE NOT EXISTS (FROM communication_matrix)
  GROUP BY step, group_id, rank, transport
),

links AS (
  SELECT
    traffic.*, coalesce(is_counted, true) AS is_counted, round(log2(bytes)) AS log_bytes,
    floor(least(
      coalesce(log_size, log2(bytes / getvariable('_packets_a_step'))), log2(getvariable('_saturating_packet_bytes'))
    )) AS size_class
  FROM traffic
  LEFT JOIN packets USING (src_rank, group_id)
  LEFT JOIN step_facts ON step_facts.rank = src_rank AND step_facts.step IS NOT DISTINCT FROM traffic.step
  WHERE transit_ns > 0 AND bytes >= getvariable('_least_link_bytes')
    -- Where steps were inferred, the profiler's summary is of the whole capture.
    AND (is_counted IS NOT NULL OR src_rank IN (SELECT rank FROM inferred_steps))
)

SELECT
  step,
  is_counted,
  group_id,
  src_rank,
  dst_rank,
  transport,
  bytes,
  transit_ns,
  (transit_ns / bytes)::DOUBLE AS ns_per_byte,
  size_class::BIGINT AS size_class,  -- Packets have about 2 to this power bytes.
  -- Groups with another job to do use their links differently, so a large enough set of their own kind comes first.
  if(
    count(*) OVER (PARTITION BY transport, size_class, step, log_bytes) >= getvariable('_links_of_a_kind'), log_bytes, 0
  )::BIGINT AS volume_class
FROM links
