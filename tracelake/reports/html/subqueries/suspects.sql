-- Every rank, from the most suspect to the least.
SELECT
  rank, peer_group, cause IS NOT NULL AS is_at_fault, excess_share,
  row_number() OVER (
    ORDER BY list_contains($asked_ranks, rank) DESC, cause IS NULL, lost_ns DESC NULLS LAST,
      rank IN (SELECT rank FROM slow_steps) IS true DESC, rank IN (SELECT rank FROM system_flags) IS true DESC,
      rank IN (SELECT rank FROM whole_steps WHERE source = 'kernels') DESC, excess_share DESC NULLS LAST, rank
  ) AS place
FROM (SELECT rank FROM rank_facts)
LEFT JOIN (SELECT rank, peer_group, avg(excess_share) AS excess_share FROM own_work GROUP BY ALL) USING (rank)
LEFT JOIN slow_ranks USING (rank)
