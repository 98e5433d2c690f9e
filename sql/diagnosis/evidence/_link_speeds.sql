-- Each link's time for a byte in each step, against that of like links and against what its transport should reach.
-- Needs: _link_traffic
WITH links AS (
  SELECT
    *,
    ns_per_byte <= (1 + getvariable('slow_link_share')) * quantile_disc(ns_per_byte, 0.25) OVER alike AS is_among_faster
  FROM _link_traffic
  WINDOW alike AS (PARTITION BY transport, size_class, volume_class)
),

-- A link with no like is held against those with smaller packets, which should be no faster.
classes AS (
  SELECT
    transport, size_class, volume_class,
    median(ns_per_byte) FILTER (is_among_faster) AS own_ns,
    if(
      count(DISTINCT (least(src_rank, dst_rank), greatest(src_rank, dst_rank))) > 1,
      own_ns,
      min(own_ns) OVER (PARTITION BY transport ORDER BY size_class)
    ) AS like_ns
  FROM links
  GROUP BY transport, size_class, volume_class
),

transports(transport, rated_ns, least_share) AS (
  VALUES
    ('RDMA', 1 / getvariable('usual_rdma_gb_per_s'), getvariable('_least_rdma_share')),
    ('HCCS', 1 / getvariable('usual_hccs_gb_per_s'), getvariable('_least_hccs_share'))
),

comparisons AS (
  SELECT
    links.*, like_ns,
    if(
      2 ** size_class >= getvariable('_large_packet_bytes') AND like_ns * least_share > rated_ns
        AND ns_per_byte < (1 + getvariable('slow_link_share')) * like_ns,
      rated_ns,
      like_ns
    ) AS normal_ns_per_byte,
    quantile_disc(abs(ns_per_byte / like_ns - 1), 0.25) OVER (PARTITION BY transport) AS scatter
  FROM links
  JOIN classes USING (transport, size_class, volume_class)
  LEFT JOIN transports USING (transport)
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
  (bytes * normal_ns_per_byte)::BIGINT AS normal_ns,
  (ns_per_byte / normal_ns_per_byte - 1)::DOUBLE AS excess_share,
  greatest(getvariable('slow_link_share'), getvariable('_link_scatters') * scatter)::DOUBLE AS allowed_share,
  (normal_ns_per_byte = like_ns)::BOOLEAN AS has_sound_likes  -- Else its whole class is slower than its transport should be.
FROM comparisons
