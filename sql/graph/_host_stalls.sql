-- The calls in which a launching thread waits, or does something else than launch kernels.
-- Scope: rank
-- Needs: _tasks, framework_calls or api_calls
--
-- The main and backward threads are one lane, as one waits while the other works. torch_npu's queue thread is another.
-- Where the framework was not recorded, the thread that waits for the device need not be the one that launches.
WITH threads AS (
  SELECT rank, thread, bool_or(is_queue) AS is_queue
  FROM (
    SELECT DISTINCT rank, issue_thread AS thread, is_queued AS is_queue FROM _tasks WHERE issued_ns IS NOT NULL
    UNION ALL SELECT DISTINCT rank, launch_thread, false FROM kernels WHERE launch_thread IS NOT NULL
    UNION ALL SELECT DISTINCT rank, thread, false FROM framework_calls WHERE kind = 'enqueue'
  )
  GROUP BY ALL
),

calls AS NOT MATERIALIZED (
  SELECT rank, thread, kind, name, start_ns, duration_ns FROM framework_calls WHERE kind IN ('operator', 'python', 'gc')
  UNION ALL
  SELECT rank, thread, 'api', name, start_ns, duration_ns FROM api_calls
),

activities AS (
  SELECT DISTINCT kind, name, activity FROM _call_totals WHERE list_contains(stalls(), activity) AND activity <> 'launching'
),

stalled_calls AS (
  SELECT rank, coalesce(is_queue, false) AS is_queue, kind, name, activity, start_ns, start_ns + duration_ns AS end_ns
  FROM calls
  JOIN activities USING (kind, name)
  LEFT JOIN threads USING (rank, thread)
  SEMI JOIN (SELECT DISTINCT rank FROM _tasks WHERE issued_ns IS NOT NULL) USING (rank)
  WHERE threads.thread IS NOT NULL OR kind = 'gc' OR rank NOT IN (SELECT DISTINCT rank FROM kernels WHERE launch_thread IS NOT NULL)
)

SELECT rank, is_queue::BOOLEAN AS is_queue, activity::VARCHAR AS activity, name::VARCHAR AS name, start_ns, end_ns
FROM stalled_calls
-- Of nested calls the outermost counts, but a synchronisation is one wherever it lies.
QUALIFY end_ns > coalesce(max(end_ns) OVER (
  PARTITION BY rank, is_queue, activity = 'synchronising' ORDER BY start_ns, end_ns DESC, kind, name
  ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
), start_ns)
