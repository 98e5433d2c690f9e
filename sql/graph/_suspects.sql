-- The ranks that each scenario makes normal: one at fault, those of a host, or all. The rank NULL is the network.
-- Needs: _found_faults or slow_links
WITH culprits AS (
  SELECT rank, host, row_number() OVER (ORDER BY sum(excess_ns) DESC, rank) AS place
  FROM _found_faults
  LEFT JOIN rank_hosts USING (rank)
  GROUP BY rank, host
),

suspects(suspect, subject, rank, place) AS (
  SELECT 'all_ranks', NULL, rank, 0 FROM culprits
  UNION ALL
  SELECT 'rank', rank::VARCHAR, rank, place FROM culprits
  UNION ALL
  SELECT 'host', host, rank, min(place) OVER (PARTITION BY host) FROM culprits WHERE host IS NOT NULL
  QUALIFY count(*) OVER (PARTITION BY host) > 1
  UNION ALL
  SELECT DISTINCT 'network', NULL, NULL, 0 FROM slow_links WHERE rank IS NULL
)

SELECT suspect::VARCHAR AS suspect, subject::VARCHAR AS subject, rank
FROM suspects
WHERE place <= least(getvariable('_most_suspects'), greatest(
  getvariable('_fewest_suspects'), getvariable('_replayed_nodes') / (SELECT sum(nodes) FROM _graph_ranks)
))
