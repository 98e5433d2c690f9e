-- From each instant on, the line of the job's own code that a thread is at. Needs with_stack.
-- Scope: rank
-- Needs: framework_calls
--
-- An operator's stack gives the very line, and a Python call the line on which its function begins. A job that is all
-- installed code gets its innermost line outside the framework. A backward function has no stack, and takes the line of
-- the last forward operator with its sequence number.
WITH stacks AS (
  SELECT
    call_stack,
    coalesce(
      list_filter(frames, lambda frame: is_own_frame(frame))[1],
      list_filter(frames, lambda frame: NOT regexp_matches(frame, '(^|/)torch(_npu)?/|^<'))[1]
    ) AS source
  FROM (SELECT call_stack, string_split(call_stack, chr(10)) AS frames FROM (SELECT DISTINCT call_stack FROM framework_calls WHERE call_stack <> ''))
),

own_functions AS (
  SELECT name FROM _call_totals WHERE kind = 'python' GROUP BY name HAVING is_own_frame(any_value(name))
),

edges AS (
  SELECT rank, thread, unnest([start_ns, start_ns + duration_ns]) AS time_ns, unnest([1, -1]) AS change, duration_ns, source
  FROM (
    SELECT rank, thread, start_ns, duration_ns, source FROM framework_calls JOIN stacks USING (call_stack)
    UNION ALL
    SELECT rank, thread, start_ns, duration_ns, name FROM framework_calls SEMI JOIN own_functions USING (name)
  )
  WHERE duration_ns > 0 AND source IS NOT NULL
),

depths AS (
  SELECT *, sum(change) OVER in_time AS depth, row_number() OVER in_time AS place
  FROM edges
  WINDOW in_time AS (PARTITION BY rank, thread ORDER BY time_ns, change, duration_ns DESC, source ROWS UNBOUNDED PRECEDING)
),

-- The open call at a depth is the last that began there.
forward_lines AS MATERIALIZED (
  SELECT rank, thread, time_ns, last_value(if(change = 1, source, NULL) IGNORE NULLS) OVER (PARTITION BY rank, thread, depth ORDER BY place) AS source
  FROM depths
  QUALIFY place = max(place) OVER (PARTITION BY rank, thread, time_ns)
),

numbered_calls AS MATERIALIZED (
  SELECT rank, thread, sequence_number, start_ns, duration_ns, coalesce(forward_thread > 0, false) OR contains(name, 'Backward') AS is_backward
  FROM framework_calls
  SEMI JOIN forward_lines USING (rank)
  WHERE kind = 'operator' AND sequence_number >= 0
),

forward_calls AS (
  SELECT calls.rank, sequence_number, start_ns, source
  FROM (FROM numbered_calls WHERE NOT is_backward) AS calls
  ASOF JOIN forward_lines AS lines ON lines.rank = calls.rank AND lines.thread = calls.thread AND time_ns <= start_ns
),

-- The engine adds up a function's gradients just after it, so its line holds until the next begins.
backward_lines AS (
  SELECT calls.rank, thread, calls.start_ns AS time_ns, source
  FROM (FROM numbered_calls WHERE is_backward) AS calls
  ASOF JOIN forward_calls AS forward ON forward.rank = calls.rank AND forward.sequence_number = calls.sequence_number AND forward.start_ns < calls.start_ns
)

SELECT rank, thread, time_ns, min(source)::VARCHAR AS source
FROM (FROM forward_lines UNION ALL FROM backward_lines)
GROUP BY rank, thread, time_ns
