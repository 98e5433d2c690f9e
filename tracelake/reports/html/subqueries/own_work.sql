-- Computing and idling are a rank's own doing; communication includes waiting for others.
SELECT
  rank, step, job_step, peer_group, step_ns, computing_ns, exposed_communication_ns,
  free_ns + coalesce(preparing_ns, 0) AS idle_ns,
  computing_ns + free_ns + coalesce(preparing_ns, 0) AS own_ns,
  if(count(*) OVER peers > 1, own_ns / nullif(median(own_ns) OVER peers, 0) - 1, NULL) AS excess_share
FROM whole_steps
LEFT JOIN (SELECT rank, min(peer_group) AS peer_group FROM rank_steps GROUP BY rank) USING (rank)
WINDOW peers AS (PARTITION BY job_step, coalesce(peer_group, -1 - rank))
