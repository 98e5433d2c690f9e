-- Each piece of work that torch_npu's queue thread took, and the call that put it there.
-- Scope: rank
-- Needs: framework_calls
WITH enqueues AS (
  SELECT
    rank, queue_id, arg_min(thread, start_ns) AS put_thread, min(start_ns) AS put_start_ns,
    arg_min(start_ns + duration_ns, start_ns) AS put_end_ns
  FROM framework_calls
  WHERE kind = 'enqueue'
  GROUP BY rank, queue_id
)

SELECT
  rank,
  thread,
  name,
  start_ns,
  (start_ns + duration_ns)::BIGINT AS end_ns,
  put_thread::BIGINT AS put_thread,  -- NULL, like the next two, if the enqueue was not recorded.
  put_start_ns::BIGINT AS put_start_ns,
  if(put_end_ns > start_ns, start_ns, put_end_ns)::BIGINT AS enqueued_ns  -- The enqueue's end, unless the work was taken sooner.
FROM (FROM framework_calls WHERE kind = 'dequeue')
LEFT JOIN enqueues USING (rank, queue_id)
