-- Who waited for whom in each step, and where the delay began. A rank that came late because it had itself been waiting
-- is followed back, call by call, to one that was late without waiting.
-- Grain: rank, step, waited_for, root_rank, is_ordinary
-- Needs: _wait_roots
WITH waits AS (
  SELECT
    rank, step, nullif(waited_for, -1) AS waited_for, unnest([nullif(root_rank, -1), NULL]) AS root_rank, unnest([hops, NULL]) AS hops,
    unnest([false, true]) AS is_ordinary, unnest([counted_ns - counted_ordinary_ns, counted_ordinary_ns]) AS wait_ns
  FROM _member_waits
  JOIN _wait_roots USING (position)
)

SELECT
  rank,
  step,
  waited_for::BIGINT AS waited_for,  -- The member that arrived last; NULL where that may be one that was not captured.
  root_rank::BIGINT AS root_rank,  -- The rank that was late without waiting; NULL where the chain leaves the capture, or the wait is ordinary.
  arg_max(hops, wait_ns)::BIGINT AS hops,  -- Length of the chain for the longest of these waits; 1 if it waited for the root itself.
  count(*)::BIGINT AS calls,  -- Calls in which it waited.
  sum(wait_ns)::BIGINT AS wait_ns,  -- Time spent waiting, hidden under computing or not. Safe to sum for one rank.
  is_ordinary::BOOLEAN AS is_ordinary  -- The pipeline's own waiting, which even stages and sound ranks would have too.
FROM waits
WHERE wait_ns > 0
GROUP BY rank, step, waited_for, root_rank, is_ordinary
ORDER BY rank, step, wait_ns DESC, waited_for, root_rank
