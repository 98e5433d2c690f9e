-- The chosen steps of the 16 most suspect ranks, and of the most ordinary peers not at fault.
WITH chosen AS (FROM suspects WHERE place <= greatest(16, len($asked_ranks))),
ordinary AS (
  SELECT peer_group, list(rank ORDER BY abs(excess_share), rank)[:2] AS peers
  FROM suspects WHERE NOT is_at_fault AND peer_group IN (SELECT peer_group FROM chosen) GROUP BY peer_group
)
SELECT rank, step, if(peers[1] = rank, peers[2], peers[1]) AS peer, place, start_ns, end_ns
FROM suspects LEFT JOIN ordinary USING (peer_group) JOIN whole_steps USING (rank)
WHERE (rank IN (SELECT rank FROM chosen) OR rank IN peers)
  AND (step IS NULL OR step IN (SELECT step FROM shown_steps))
