-- Hosts on which at least two ranks, and half of those captured, are at fault. Fixing one of them alone gains little.
-- Grain: host
-- Needs: slow_ranks
WITH hosts AS (
  SELECT host, list(rank ORDER BY rank) FILTER (cause IS NOT NULL) AS slow, count(*) AS captured, mode(cause ORDER BY cause) AS cause,
    bool_and(detail = 'device_class') AS is_slower_class
  FROM rank_hosts
  LEFT JOIN slow_ranks USING (rank)
  WHERE host IS NOT NULL
  GROUP BY host
  HAVING count(cause) >= greatest(2, count(*) / 2)
)

SELECT
  host,
  slow::BIGINT[] AS ranks,  -- Its ranks at fault.
  captured::BIGINT AS captured,  -- How many of its ranks were captured.
  cause::VARCHAR AS cause,  -- The commonest cause among them.
  lost_ns::BIGINT AS lost_ns,  -- How much sooner the capture would have ended had they all been normal.
  if(is_slower_class, 'slow_host_class', 'slow_host') AS message_key,
  json_object('host', host, 'ranks', slow, 'count', len(slow), 'captured', captured) AS message_args,
  render(message_key, message_args) AS message
FROM hosts
LEFT JOIN what_if ON suspect = 'host' AND subject = host
ORDER BY lost_ns DESC NULLS LAST, host
