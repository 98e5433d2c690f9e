-- Every rank's steps, its worst first, and the most ordinary peers that are not at fault.
WITH ordinary AS (
  SELECT peer_group, list(rank ORDER BY abs(excess_share), rank)[:2] AS peers FROM suspects WHERE NOT is_at_fault GROUP BY peer_group
)
SELECT
  rank, step, job_step, peers, if(peers[1] = rank, peers[2], peers[1]) AS peer, place, is_at_fault,
  list_contains(slow_ranks.steps, step) IS true AS is_accused,
  row_number() OVER (
    PARTITION BY rank ORDER BY list_contains($asked_steps, step) IS true DESC, is_accused DESC, own_work.excess_share DESC NULLS LAST, step
  ) AS step_place
FROM suspects LEFT JOIN ordinary USING (peer_group) JOIN own_work USING (rank) LEFT JOIN (SELECT rank, steps FROM slow_ranks) AS slow_ranks USING (rank)
