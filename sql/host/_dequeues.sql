-- Each piece of work that torch_npu's queue thread took, and the call that put it there.
-- Scope: rank
-- Needs: framework_calls
--
-- Ids may come round again, so a dequeue goes with the enqueue of its id that came last before it.
WITH calls AS (
  SELECT
    *,
    lag(is_taken) OVER () = false AND lag(queue_id) OVER () = queue_id AND lag(rank) OVER () = rank AS is_paired,
    lag(thread) OVER () AS put_thread, lag(start_ns) OVER () AS put_start_ns, lag(end_ns) OVER () AS put_end_ns
  FROM (
    SELECT rank, queue_id, kind = 'dequeue' AS is_taken, thread, if(is_taken, name, NULL) AS name, start_ns, start_ns + duration_ns AS end_ns
    FROM framework_calls
    WHERE kind IN ('enqueue', 'dequeue')
    ORDER BY rank, queue_id, start_ns, is_taken
  )
  QUALIFY is_taken
)

SELECT
  rank,
  thread,
  name,
  start_ns,
  end_ns,
  if(is_paired, put_thread, NULL)::BIGINT AS put_thread,  -- NULL, like the next two, if the enqueue was not recorded.
  if(is_paired, put_start_ns, NULL)::BIGINT AS put_start_ns,
  if(is_paired, least(put_end_ns, start_ns), NULL)::BIGINT AS enqueued_ns  -- The enqueue's end, unless the work was taken sooner.
FROM calls
