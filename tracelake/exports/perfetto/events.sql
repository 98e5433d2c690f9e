-- The trace's events, each as JSON. Process ids are rank + 1, since a viewer takes process 0 for the idle task.
-- `further_lanes` has the slices that do not nest on their own track. Each lane is drawn as a track.
WITH placed AS (
  SELECT
    * REPLACE (concat_ws(' ', track, '(' || lane + 1 || ')') AS track),
    dense_rank() OVER (ORDER BY track_number, lane NULLS FIRST) AS track_id,
    rank + 1 AS pid,
    (aligned_ns - origin_ns)::DECIMAL(18, 0) * 0.001 AS ts
  FROM slices LEFT JOIN further_lanes USING (slice_id), (SELECT origin_ns FROM origin)
),

-- From the operator that launched a kernel, or else from its CANN call.
launches AS (
  SELECT host.pid AS from_pid, host.track_id AS from_tid, host.ts AS from_ts, kernel.pid, kernel.track_id, kernel.ts
  FROM placed AS kernel
  JOIN (SELECT DISTINCT rank, pid, thread, start_ns, track_id, ts FROM placed WHERE category = 'operator') AS host
    ON host.rank = kernel.rank AND host.thread = kernel.launch_thread AND host.start_ns = kernel.launch_ns
  UNION ALL
  SELECT host.pid, host.track_id, host.ts, kernel.pid, kernel.track_id, kernel.ts
  FROM placed AS kernel
  JOIN (
    SELECT rank, pid, (args ->> 'connection_id')::BIGINT AS connection_id, arg_max(track_id, ts) AS track_id, max(ts) AS ts
    FROM placed WHERE starts_with(track, 'CANN') GROUP BY ALL
  ) AS host USING (rank, connection_id)
  WHERE kernel.launch_ns IS NULL
),

-- From each member of a collective to the one that arrived last, since a flow must run forward in time.
meetings AS (
  SELECT
    pid, track_id, ts,
    last_value(pid) OVER call AS last_pid, last_value(track_id) OVER call AS last_tid, last_value(ts) OVER call AS last_ts
  FROM placed
  WHERE collective_id IS NOT NULL
  WINDOW call AS (PARTITION BY collective_id ORDER BY ts, pid ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
  QUALIFY pid <> last_pid
),

flows AS (
  SELECT row_number() OVER () AS id, *
  FROM (SELECT 'launch' AS name, * FROM launches UNION ALL SELECT 'collective', * FROM meetings)
)

SELECT json_object(
  'ph', 'M', 'name', 'process_name', 'pid', rank + 1, 'args', {'name': concat('rank ', rank, ' on ' || host)}
)::VARCHAR AS event
FROM ranks
UNION ALL
SELECT json_object('ph', 'M', 'name', 'thread_name', 'pid', pid, 'tid', track_id, 'args', {'name': any_value(track)})::VARCHAR
FROM placed GROUP BY pid, track_id
UNION ALL
-- Merging leaves out what is NULL. Times are spelled out as decimals, so that no float touches them.
SELECT left(json_merge_patch(
  '{}', json_object('ph', 'X', 'name', coalesce(name, '?'), 'cat', category, 'pid', pid, 'tid', track_id, 'args', args)
)::VARCHAR, -1) || ',"ts":' || ts || ',"dur":' || duration_ns::DECIMAL(18, 0) * 0.001 || '}'
FROM (FROM placed ORDER BY pid, track_id, ts, duration_ns DESC)
UNION ALL
SELECT format(
  '{{"ph":"s","name":"{0}","cat":"{0}","id":{1},"pid":{2},"tid":{3},"ts":{4}}},'
  '{{"ph":"f","bp":"e","name":"{0}","cat":"{0}","id":{1},"pid":{5},"tid":{6},"ts":{7}}}',
  name, id, from_pid, from_tid, from_ts::VARCHAR, pid, track_id, ts::VARCHAR
)
FROM flows
