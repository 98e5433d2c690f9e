-- Everything that is drawn, on the reference clock. With one step chosen, the host and the device each show their own.
WITH offsets AS (
  SELECT unnest(ranks) AS rank, offset_ns FROM clock_offsets
),

host_spans AS (
  SELECT rank, coalesce(min(steps.start_ns), 0) AS from_ns, coalesce(max(steps.end_ns), 2 ^ 62)::BIGINT AS until_ns
  FROM ranks LEFT JOIN steps USING (rank) GROUP BY rank
),

device_spans AS (
  SELECT rank, min(start_ns) AS from_ns, max(end_ns) AS until_ns FROM step_times GROUP BY rank
),

-- The dequeue thread lags the host's step, so its calls are taken up to the device's end of the step.
host AS (
  SELECT calls.*
  FROM (
    -- Python frames begin and end within operators and the user's ranges, so they do not nest with them.
    SELECT rank, if(kind = 'python', 'python ', 'host ') || thread AS track, name, kind AS category, thread, start_ns, duration_ns,
      json_object('shapes', input_shapes, 'stack', call_stack) AS args
    FROM framework_calls
    UNION ALL
    SELECT rank, 'CANN ' || thread, name, level, NULL, start_ns, duration_ns, json_object('connection_id', connection_id)
    FROM api_calls
    UNION ALL
    SELECT rank, 'marks ' || thread, name, 'mark', NULL, start_ns, duration_ns, json_object('domain', domain) FROM marks
  ) AS calls
  JOIN host_spans AS spans USING (rank)
  LEFT JOIN device_spans USING (rank)
  WHERE start_ns >= spans.from_ns
    AND start_ns < if(category IN ('operator', 'python', 'mark'), spans.until_ns, greatest(spans.until_ns, device_spans.until_ns))
),

device AS (
  SELECT
    rank,
    if(
      is_communication,
      concat_ws(' ', 'communication', role, coalesce(communicator, group_id)),
      concat_ws(' ', 'stream', stream)
    ) AS track,
    kernels.name,
    coalesce(core, 'kernel') AS category,
    kernels.start_ns,
    kernels.duration_ns,
    json_object(
      'step', kernels.step, 'type', op_type, 'shapes', input_shapes, 'launched_by', launched_by,
      'wait_ns', wait_ns, 'transfer_ns', transfer_ns
    ) AS args,
    launch_thread,
    launch_ns,
    connection_id,
    collective_id
  FROM kernels
  LEFT JOIN collective_members USING (rank, kernel_id)
  LEFT JOIN groups USING (group_id)
  UNION ALL BY NAME
  SELECT rank, concat_ws(' ', 'tasks of stream', stream) AS track, name, 'task' AS category, start_ns, duration_ns
  FROM device_tasks JOIN device_spans USING (rank) WHERE start_ns >= from_ns AND start_ns < until_ns
  UNION ALL BY NAME
  SELECT rank, 'steps' AS track, concat_ws(' ', 'step', step) AS name, 'step' AS category, start_ns, end_ns - start_ns AS duration_ns
  FROM step_times WHERE start_ns IS NOT NULL
)

SELECT
  * REPLACE (greatest(duration_ns, 0) AS duration_ns),
  start_ns - coalesce(offset_ns, 0) AS aligned_ns,
  -- The device's tracks first.
  dense_rank() OVER (ORDER BY rank, track <> 'steps', is_host, track) AS track_number,
  row_number() OVER () AS slice_id
FROM (SELECT *, true AS is_host FROM host UNION ALL BY NAME SELECT *, false AS is_host FROM device)
LEFT JOIN offsets USING (rank)
