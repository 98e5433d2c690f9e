-- Waiting for other ranks inside kernels that count as computing, such as the dispatch and combine of experts.
-- Grain: rank, step, op_type
-- Needs: _meeting_kernels
--
-- Where the ranks of a call were captured, the last to come waited for nobody. Else the quickest like calls stand for the work.
WITH calls AS (
  SELECT
    rank, _meetings.step, name, duration_ns, duration_ns - greatest(transfer_ns, 0) AS wait_ns,
    if(is_whole AND rank = arg_min(rank, (duration_ns, rank)) OVER call, max(duration_ns) OVER call - duration_ns, NULL) AS late_ns,
    is_whole
  FROM _meetings
  JOIN (SELECT rank, node, name FROM _nodes WHERE kind = 'kernel') USING (rank, node)
  WHERE collective_id IS NULL
  WINDOW call AS (PARTITION BY meeting)
)

SELECT
  rank,
  step,
  name::VARCHAR AS op_type,  -- As in `operator_steps`.
  count(*) AS calls,
  sum(duration_ns) AS total_ns,
  sum(greatest(wait_ns, 0))::BIGINT AS wait_ns,  -- The part of that spent waiting.
  if(bool_or(is_whole), count(late_ns), NULL)::BIGINT AS last_calls,  -- Calls to which it came last; NULL where no other member was captured.
  if(bool_or(is_whole), coalesce(sum(late_ns), 0), NULL)::BIGINT AS late_ns  -- In those, how long after the first member it came.
FROM calls
GROUP BY ALL
ORDER BY ALL
