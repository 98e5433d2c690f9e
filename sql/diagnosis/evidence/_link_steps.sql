-- Who answers for each slow link in each step.
-- Needs: _link_speeds
--
-- A slow link is charged to the end where more slow links meet; failing that, to the end that has fewer sound links,
-- or whose host has; failing that, to its source. Where most ranks would be charged, it is the network.
WITH links AS (
  SELECT *, excess_share > allowed_share AS is_slow, is_slow AND has_sound_likes AS stands_out FROM _link_speeds
),

ends AS (
  SELECT
    unnest([src_rank, dst_rank]) AS rank, unnest([dst_rank, src_rank]) AS other,
    unnest([transit_ns - normal_ns, 0]) AS sent_excess_ns, stands_out
  FROM links
),

tallies AS (
  SELECT
    rank,
    count(DISTINCT other) FILTER (stands_out) AS slow_peers,
    avg(stands_out::INTEGER) AS slow_share,
    avg(slow_share) OVER (PARTITION BY coalesce(any_value(host), rank::VARCHAR)) AS host_share,
    coalesce(sum(sent_excess_ns) FILTER (stands_out), 0) AS sent_ns,
    -- The signs against it, the weightiest first.
    (slow_peers > 1 AND slow_share = 1, slow_peers, slow_share, host_share, sent_ns) AS signs
  FROM ends
  LEFT JOIN rank_hosts USING (rank)
  GROUP BY rank
),

charges AS (
  SELECT
    links.*,
    CASE
      WHEN NOT stands_out THEN NULL
      WHEN dst_rank IS NULL THEN src_rank
      WHEN (src.slow_peers, src.slow_share) = (dst.slow_peers, dst.slow_share) AND src.slow_peers > 1 THEN src_rank
      WHEN greatest(src.slow_peers, dst.slow_peers) <= 1 AND dst.sent_ns = 0 THEN src_rank
      ELSE if(src.signs >= dst.signs, src_rank, dst_rank)
    END AS suspect
  FROM links
  LEFT JOIN tallies AS src ON src.rank = src_rank
  LEFT JOIN tallies AS dst ON dst.rank = dst_rank
),

weights AS (
  SELECT
    *,
    count(DISTINCT suspect) OVER alike > greatest(2, count(DISTINCT src_rank) OVER alike / 2)
      -- A ring over two hosts has only two links between them.
      OR (count(DISTINCT suspect) OVER alike > 1 AND bool_and(is_slow) OVER alike) AS is_widespread,
    sum(transit_ns - normal_ns) FILTER (is_slow AND is_counted) OVER (PARTITION BY suspect)
      > getvariable('_least_fault_share') * (SELECT sum(step_ns) / count(DISTINCT rank) FROM _counted_steps) AS matters
  FROM charges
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
  excess_share,
  allowed_share,
  coalesce(is_slow AND matters, false)::BOOLEAN AS is_slow,
  if(is_slow AND matters, normal_ns, transit_ns)::BIGINT AS normal_ns,
  if(is_slow AND matters AND NOT is_widespread, suspect, NULL)::BIGINT AS suspect  -- NULL for the network.
FROM weights
