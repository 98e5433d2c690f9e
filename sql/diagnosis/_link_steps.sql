-- Each link's time in each step against that of like links, and who answers for a slow one.
-- Needs: communication_matrix or reported_transfers
--
-- Bandwidth depends on the size of the packets, so links are alike if they share a transport and about a packet size.
-- A slow link is charged to the end where more slow links meet; failing that, to the end that has fewer sound links,
-- or whose host has; failing that, to its source. Where most ranks would be charged, it is the network.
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
    matrix.*, step_ns, is_judged, transit_ns / bytes AS pace,
    -- Past 32 MB the size no longer matters. Where it is not recorded, a step's traffic counts as 16 packets.
    least(floor(coalesce(log_size, log2(bytes) - 4)), 25) AS size_class
  FROM traffic AS matrix
  LEFT JOIN packets USING (src_rank, group_id)
  JOIN _peer_steps AS cells ON cells.rank = src_rank AND cells.step IS NOT DISTINCT FROM matrix.step
  -- A link that carries a few bytes shows its latency, not its bandwidth.
  WHERE transit_ns > 0 AND bytes >= 100_000
),

classed AS (
  SELECT
    *,
    -- Groups with another job to do use their links differently, so a large enough set of their own kind comes first.
    if(count(*) OVER (PARTITION BY transport, size_class, step, round(log2(bytes))) >= 12, round(log2(bytes)), 0) AS volume
  FROM links
),

floored AS (
  SELECT
    *,
    pace <= (1 + getvariable('slow_link_share')) * quantile_disc(pace, 0.25) OVER alike AS is_usual
  FROM classed
  WINDOW alike AS (PARTITION BY transport, size_class, volume)
),

-- A link with no like is held against those with smaller packets, which should be no faster.
classes AS (
  SELECT
    transport, size_class, volume,
    median(pace) FILTER (is_usual) AS own_pace,
    if(
      count(DISTINCT (least(src_rank, dst_rank), greatest(src_rank, dst_rank))) > 1,
      own_pace,
      min(own_pace) OVER (PARTITION BY transport ORDER BY size_class)
    ) AS like_pace
  FROM floored
  GROUP BY transport, size_class, volume
),

compared AS (
  SELECT
    *,
    1 / CASE transport WHEN 'RDMA' THEN getvariable('usual_rdma_gb_per_s') WHEN 'HCCS' THEN getvariable('usual_hccs_gb_per_s') END
      AS rated_pace,
    coalesce(size_class >= 20 AND like_pace > rated_pace * if(transport = 'RDMA', 1.5, 2), false) AS is_all_slow,
    if(is_all_slow AND pace < (1 + getvariable('slow_link_share')) * like_pace, rated_pace, like_pace) AS normal_pace
  FROM floored
  JOIN classes USING (transport, size_class, volume)
),

flagged AS (
  SELECT
    *,
    pace / normal_pace - 1 > greatest(
      getvariable('slow_link_share'), 8 * quantile_disc(abs(pace / like_pace - 1), 0.25) OVER (PARTITION BY transport)
    ) AS is_slow,
    transit_ns - bytes * normal_pace AS excess_ns,
    is_slow AND normal_pace = like_pace AS stands_out
  FROM compared
),

ends AS (
  SELECT
    unnest([src_rank, dst_rank]) AS rank, unnest([dst_rank, src_rank]) AS other, unnest([excess_ns, 0]) AS sent_excess_ns,
    stands_out
  FROM flagged
),

tallies AS (
  SELECT
    rank,
    count(DISTINCT other) FILTER (stands_out) AS slow_peers,
    avg(stands_out::INTEGER) AS slow_share,
    avg(slow_share) OVER (PARTITION BY coalesce(any_value(host), rank::VARCHAR)) AS host_share,
    coalesce(sum(sent_excess_ns) FILTER (stands_out), 0) AS sent_ns
  FROM ends
  LEFT JOIN ranks USING (rank)
  GROUP BY rank
),

charged AS (
  SELECT
    flagged.*,
    CASE
      WHEN NOT stands_out THEN NULL
      WHEN dst_rank IS NULL THEN src_rank
      WHEN (src.slow_peers, src.slow_share) = (dst.slow_peers, dst.slow_share) AND src.slow_peers > 1 THEN src_rank
      WHEN (src.slow_peers > 1, dst.slow_peers > 1, dst.sent_ns) = (false, false, 0) THEN src_rank
      WHEN (src.slow_peers > 1 AND src.slow_share > 0.99, src.slow_peers, src.slow_share, src.host_share, src.sent_ns)
        >= (dst.slow_peers > 1 AND dst.slow_share > 0.99, dst.slow_peers, dst.slow_share, dst.host_share, dst.sent_ns) THEN src_rank
      ELSE dst_rank
    END AS suspect
  FROM flagged
  LEFT JOIN tallies AS src ON src.rank = src_rank
  LEFT JOIN tallies AS dst ON dst.rank = dst_rank
),

weighed AS (
  SELECT
    *,
    count(DISTINCT suspect) OVER alike > greatest(2, 0.5 * count(DISTINCT src_rank) OVER alike)
      -- A ring over two hosts has only two links between them.
      OR (count(DISTINCT suspect) OVER alike > 1 AND bool_and(is_slow) OVER alike) AS is_widespread,
    sum(excess_ns) FILTER (is_slow AND is_judged) OVER (PARTITION BY suspect)
      > 0.01 * (SELECT sum(step_ns) / count(DISTINCT rank) FROM _peer_steps WHERE is_judged) AS matters
  FROM charged
  WINDOW alike AS (PARTITION BY transport, step)
)

SELECT
  step,
  group_id,
  src_rank,
  dst_rank,
  transport,
  bytes,
  transit_ns,
  coalesce(is_slow AND matters, false)::BOOLEAN AS is_slow,
  if(is_slow AND matters, bytes * normal_pace, transit_ns)::BIGINT AS normal_ns,
  if(is_slow AND matters AND NOT is_widespread, suspect, NULL)::BIGINT AS suspect  -- NULL for the network.
FROM weighed
