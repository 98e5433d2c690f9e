-- How far each host's clock is from the others', judged by the ends of the collectives that they share.
-- Needs: _matched_ops
--
-- Ranks whose host is not recorded have a row each. Timestamps in other tables are left as they were recorded.
WITH misses AS (
  SELECT
    rank, clock_rank, offset_ns,
    start_ns + duration_ns - offset_ns AS end_ns,
    if(count(*) OVER call > 1, abs(end_ns - quantile_disc(end_ns, 0.5) OVER call), NULL) AS miss_ns
  FROM _matched_ops
  JOIN communication_ops USING (rank, op_id)
  WINDOW call AS (PARTITION BY collective_id)
)

SELECT
  host,
  list(DISTINCT rank ORDER BY rank)::BIGINT[] AS ranks,  -- Its captured ranks that communicate.
  clock_rank::BIGINT AS reference_rank,  -- The rank whose clock it is compared with: the lowest that collectives tie it to.
  quantile_disc(offset_ns, 0.5)::BIGINT AS offset_ns,  -- Its clock minus the reference's. Subtract it to line timestamps up.
  quantile_disc(miss_ns, 0.9)::BIGINT AS residual_ns,  -- Nine in ten of its calls then end this close to the other members'.
  count(miss_ns) AS calls  -- Shared calls that the estimate rests on.
FROM misses
JOIN rank_hosts USING (rank)
JOIN (SELECT rank, host_id FROM ranks) USING (rank)
GROUP BY host, host_id, if(host IS NULL, rank, NULL), clock_rank
HAVING count(miss_ns) > 0
ORDER BY min(rank)
