-- The spans of one rank's timeline, on its own clock. A track is its kind and, after a space, which one of that kind.
-- What follows a tab in a name is searched, but not drawn.

-- name: steps needs step_times
SELECT 'step' AS track, coalesce(step::VARCHAR, '') AS name, start_ns, end_ns - start_ns AS duration_ns
FROM step_times WHERE rank = $rank AND start_ns IS NOT NULL
-- name: path needs _path_items
WITH on_path AS (
  SELECT rank, unnest(_path_items.nodes) - first_node AS node
  FROM _path_items JOIN _items USING (item) JOIN _graph_ranks USING (rank)
  WHERE rank = $rank AND has_clock AND part IN ('work', 'absent')
),
spans AS (
  -- Waiting for a meeting's last member is no part of the path.
  SELECT name, end_ns, coalesce(transfer_ns + absent_ns, work_ns) AS length_ns
  FROM _nodes SEMI JOIN on_path USING (rank, node) LEFT JOIN _meetings USING (rank, node)
  WHERE rank = $rank
)
SELECT 'path' AS track, name, end_ns - length_ns AS start_ns, length_ns AS duration_ns FROM spans WHERE length_ns > 0
-- name: kernels needs kernels
SELECT
  if(is_communication, concat_ws(' ', 'communication', coalesce(role, communicator, group_id)), concat_ws(' ', 'stream', stream)) AS track,
  concat_ws(chr(9), op_type, name) AS name, start_ns, duration_ns
FROM kernels
LEFT JOIN (SELECT kernel_id, group_id FROM collective_members WHERE rank = $rank) USING (kernel_id)
LEFT JOIN groups USING (group_id)
WHERE rank = $rank
-- name: idling needs idle_gaps
SELECT 'idle' AS track, coalesce(host_call, '') AS name, start_ns, duration_ns FROM idle_gaps WHERE rank = $rank
-- name: tasks needs device_tasks
SELECT concat_ws(' ', 'task', stream) AS track, name, start_ns, duration_ns FROM device_tasks WHERE rank = $rank
-- name: framework needs framework_calls
-- Python frames begin and end within operators, so they do not nest with them.
SELECT concat_ws(' ', CASE kind WHEN 'python' THEN 'python' WHEN 'dequeue' THEN 'queue' ELSE 'host' END, thread) AS track, name, start_ns, duration_ns
FROM framework_calls WHERE rank = $rank
-- name: runtime needs api_calls
SELECT concat_ws(' ', 'runtime', thread) AS track, name, start_ns, duration_ns FROM api_calls WHERE rank = $rank
-- name: marks needs marks
SELECT concat_ws(' ', 'mark', thread) AS track, name, start_ns, duration_ns FROM marks WHERE rank = $rank
