-- The kernels, copies and communication operators of each rank's capture, and how each reached the device.
-- Scope: rank
-- Needs: step_times
--
-- A task is released when its launch call ends, unless the next launch or the task itself began sooner. A call that
-- outlasts its task, as a copy to pageable memory does, released it at once and then waited for it.
WITH bounds AS (
  SELECT rank, min(start_ns) AS first_ns, max(end_ns) AS last_ns FROM _step_windows ANTI JOIN _short_steps USING (rank) GROUP BY rank
),

unissued AS MATERIALIZED (
  SELECT rank, kernel_id, start_ns, launch_thread, launch_ns FROM kernels WHERE issued_ns IS NULL AND launch_ns IS NOT NULL
),

-- Where CANN's calls were not recorded, the operator that launched a kernel, or the dequeue after it, stands for them.
late_issues AS (
  SELECT unissued.rank, kernel_id, coalesce(taken.start_ns, launch_ns) AS late_issued_ns, coalesce(thread, launch_thread) AS late_thread
  FROM unissued
  ASOF LEFT JOIN (FROM _dequeues SEMI JOIN unissued USING (rank)) AS taken
    ON taken.rank = unissued.rank AND put_thread = launch_thread AND put_start_ns >= launch_ns
  WHERE late_issued_ns <= unissued.start_ns
),

recorded AS MATERIALIZED (
  SELECT *, start_ns + duration_ns AS end_ns
  FROM (
    SELECT
      rank, step, kernel_id, op_id, if(is_communication, 'meeting', 'kernel') AS kind, coalesce(ops.kind, op_type, name) AS name,
      stream, ops.group_key, start_ns, duration_ns, connection_id, launched_by,
      coalesce(issued_ns, late_issued_ns) AS issued_ns, coalesce(issue_thread, late_thread) AS issue_thread
    FROM kernels
    LEFT JOIN (SELECT rank, kernel_id, op_id, kind, coalesce(group_key, group_tag::VARCHAR) AS group_key FROM communication_ops) AS ops
      USING (rank, kernel_id)
    LEFT JOIN late_issues USING (rank, kernel_id)
    UNION ALL BY NAME
    SELECT copies.rank, step, 'copy' AS kind, name, stream, copies.start_ns, duration_ns, connection_id, issued_ns, issue_thread
    FROM (FROM device_tasks WHERE regexp_matches(name, '(?i)^mem(cpy|set)')) AS copies
    ASOF JOIN _step_windows AS windows ON windows.rank = copies.rank AND windows.start_ns <= copies.start_ns
  )
  JOIN bounds USING (rank)
  WHERE start_ns >= first_ns AND start_ns < last_ns
),

calls AS (
  SELECT rank, thread AS issue_thread, start_ns AS issued_ns, duration_ns FROM api_calls
  UNION ALL
  SELECT rank, thread, start_ns, duration_ns FROM framework_calls SEMI JOIN late_issues USING (rank) WHERE kind = 'operator'
),

issues AS (
  SELECT rank, issue_thread, issued_ns, issued_ns + max(calls.duration_ns) AS call_end_ns
  FROM recorded
  LEFT JOIN calls USING (rank, issue_thread, issued_ns)
  WHERE issued_ns IS NOT NULL
  GROUP BY rank, issue_thread, issued_ns
),

in_dequeues AS (
  SELECT
    rank, issue_thread, issued_ns, call_end_ns,
    latest_in((rank, issue_thread), if(end_ns IS NULL, NULL, {'end_ns': end_ns, 'enqueued_ns': enqueued_ns})) AS dequeue
  FROM (
    FROM issues
    UNION ALL BY NAME
    SELECT rank, thread AS issue_thread, start_ns AS issued_ns, end_ns, enqueued_ns FROM _dequeues
    ORDER BY rank, issue_thread, issued_ns, end_ns
  )
  QUALIFY end_ns IS NULL
),

launches AS (
  SELECT
    * EXCLUDE (dequeue), next_in((rank, issue_thread), issued_ns) AS next_issued_ns,
    if(issued_ns <= dequeue.end_ns, dequeue.end_ns, NULL) AS dequeue_end_ns,
    if(issued_ns <= dequeue.end_ns, dequeue.enqueued_ns, NULL) AS enqueued_ns
  FROM in_dequeues
),

tasks AS (
  SELECT
    recorded.*, enqueued_ns, dequeue_end_ns IS NOT NULL AS is_queued,
    if(kind = 'copy' AND end_ns <= call_end_ns, call_end_ns, NULL) AS blocked_until_ns,
    if(blocked_until_ns IS NULL AND issued_ns IS NOT NULL,
      greatest(issued_ns, least(coalesce(dequeue_end_ns, call_end_ns, issued_ns), next_issued_ns, recorded.start_ns)),
      issued_ns
    ) AS released_ns
  FROM recorded
  LEFT JOIN launches USING (rank, issue_thread, issued_ns)
  UNION ALL BY NAME
  SELECT *, start_ns + duration_ns AS end_ns, if(is_whole_step, 0, min(start_ns) OVER (PARTITION BY rank)) AS first_ns FROM _summary_tasks
),

-- Streams that were not recorded are taken to be one for all kernels, and one for each group.
lanes AS MATERIALIZED (
  SELECT *, (hash(stream, if(stream IS NULL, (kind, group_key), NULL)) >> 2)::BIGINT AS lane FROM tasks
),

hosts AS (
  SELECT
    rank,
    2 * count(issued_ns) > count(*)
      -- A host whose calls were read only in part would seem to have had less to do than its peers.
      AND rank NOT IN (SELECT rank FROM read_problems WHERE message_key IN ('trace_cut_off', 'trace_broken')) AS has_host
  FROM lanes
  GROUP BY rank
),

main_lanes AS (
  SELECT rank, arg_max(lane, (busy_ns, lane)) AS main_lane
  FROM (SELECT rank, lane, sum(duration_ns) AS busy_ns FROM lanes WHERE kind = 'kernel' GROUP BY ALL)
  GROUP BY rank
),

by_start AS (FROM lanes ORDER BY rank, start_ns, end_ns, kernel_id, op_id, lane)

SELECT
  rank,
  number::BIGINT AS task,  -- From 1, by start.
  step,
  kernel_id,
  op_id::BIGINT AS op_id,
  kind::VARCHAR AS kind,  -- kernel, copy or meeting.
  name::VARCHAR AS name,
  launched_by::VARCHAR AS launched_by,
  stream,
  connection_id,
  lane::BIGINT AS lane,
  coalesce(lane = main_lane, false)::BOOLEAN AS is_main,  -- On the stream that computes most.
  start_ns,
  end_ns,
  first_ns::BIGINT AS first_ns,  -- When the rank's first step began.
  if(has_host, issue_thread, NULL)::BIGINT AS issue_thread,
  if(has_host, issued_ns, NULL)::BIGINT AS issued_ns,  -- NULL on all of a rank's tasks if most have no recorded launch.
  if(has_host, released_ns, NULL)::BIGINT AS released_ns,
  if(has_host, coalesce(enqueued_ns, released_ns), NULL)::BIGINT AS handed_ns,  -- When the framework's own thread was done with it.
  if(has_host, blocked_until_ns, NULL)::BIGINT AS blocked_until_ns,
  coalesce(is_queued, false)::BOOLEAN AS is_queued,  -- torch_npu's queue thread launched it.
  coalesce(is_whole_step, false)::BOOLEAN AS is_whole_step  -- It stands for a step's summary, and its times are not a clock's.
FROM numbered_in_rank('by_start')
JOIN hosts USING (rank)
LEFT JOIN main_lanes USING (rank)
