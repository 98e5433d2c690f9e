-- Each rank in each phase of reinforcement learning, against the ranks of its role in the same call.
-- Needs: _phase_times
--
-- Ranks end a phase together, so the slow one is not the last but the one that waits least. Their sequences differ in
-- length, so more computing is no proof of a slow device: `cause` has one only where the run's diagnosis found it.
WITH kernel_meetings AS (
  SELECT times.rank, times.start_ns, sum(duration_ns - greatest(transfer_ns, 0)) AS wait_ns
  FROM (FROM _meetings WHERE collective_id IS NULL)
  JOIN (SELECT rank, node, end_ns AS met_ns FROM _nodes WHERE kind = 'kernel') AS nodes USING (rank, node)
  ASOF JOIN _phase_times AS times ON times.rank = nodes.rank AND times.start_ns <= met_ns
  WHERE met_ns <= end_ns
  GROUP BY ALL
),

spans AS (
  SELECT
    *, row_number() OVER (PARTITION BY rank, phase ORDER BY start_ns) AS call,
    computing_ns - coalesce(wait_ns, 0) AS own_computing_ns,
    -- A rank that begins late keeps the others waiting too.
    communication_ns + coalesce(wait_ns, 0) AS waiting_ns
  FROM _phase_times
  LEFT JOIN kernel_meetings USING (rank, start_ns)
  LEFT JOIN _peer_groups USING (rank)
),

compared AS (
  SELECT
    *,
    own_computing_ns - quantile_disc(own_computing_ns, 0.5) OVER peers AS more_computing_ns,
    greatest(-quantile_disc(-waiting_ns, 0.5) OVER peers - waiting_ns, more_computing_ns) AS more_ns,
    count(computing_ns) OVER peers > 1 AS has_peers,
    getvariable('_slow_in_phase_share') * max(end_ns - start_ns) OVER peers AS least_ns
  FROM spans
  WINDOW peers AS (PARTITION BY peer_group, phase, call)
)

SELECT
  coalesce(nullif(regexp_replace(compared.run, '-' || role || '(-\d+)?$', ''), ''), compared.run)::VARCHAR AS experiment,  -- The run's name without its role.
  role,
  phase,
  call::BIGINT AS call,  -- From 1, where the rank went through the phase more than once.
  rank,
  start_ns,
  end_ns,
  source,
  own_computing_ns::BIGINT AS computing_ns,  -- Compute kernels ran, less their waiting; NULL without kernels.
  waiting_ns::BIGINT AS communication_ns,  -- Communication that no computing hid, and waiting inside kernels.
  done_ns::BIGINT AS done_ns,  -- When it last computed.
  if(has_peers, more_ns, NULL)::BIGINT AS excess_ns,  -- How much longer than its median peer it computes, or how much less it waits.
  if(has_peers, more_ns > least_ns, NULL)::BOOLEAN AS is_slow,  -- NULL where it has no peer to be compared with.
  CASE
    WHEN is_slow IS NOT true THEN NULL
    WHEN 2 * more_computing_ns < more_ns THEN 'host'
    ELSE if(rank IN (SELECT rank FROM slow_ranks WHERE slow_ranks.cause = 'compute'), 'compute', 'work')
  END::VARCHAR AS cause  -- compute (a slow device), work (more computing, perhaps on longer sequences) or host (its device idled).
FROM compared
ORDER BY start_ns, rank
