-- The host's calls as folded stacks, for a flame graph: Python's, the framework's and the runtime's, as they nest on each thread.
-- Scope: query
--
-- A Python frame in which an operator only begins or only ends, such as `record_function.__enter__`, fits no stack and
-- is left out. Calls get a hash of their path on the way down, so that each path is spelled out only once.
WITH RECURSIVE recorded AS MATERIALIZED (
  SELECT
    *, hash(run, rank, thread) AS lane, start_ns + duration_ns AS end_ns,
    row_number() OVER (ORDER BY run, rank, thread, start_ns, duration_ns DESC, is_runtime, name) AS id
  FROM (
    SELECT run, rank, thread, name, start_ns, duration_ns, kind = 'python' AS is_python, false AS is_runtime FROM framework_calls
    UNION ALL
    SELECT run, rank, thread, name, start_ns, duration_ns, false, true FROM api_calls
  )
  WHERE duration_ns > 0 AND thread IS NOT NULL
),

-- `open_calls` stands for the set of other calls under way, which a frame that nests finds the same at both its ends.
crossing AS (
  SELECT id
  FROM (
    SELECT
      id, is_python,
      bit_xor(if(is_python, 0, hash(id))) OVER (PARTITION BY lane ORDER BY time_ns, turn ROWS UNBOUNDED PRECEDING) AS open_calls
    FROM (SELECT id, lane, is_python, unnest([start_ns, end_ns]) AS time_ns, unnest([id, -id]) AS turn FROM recorded)
  )
  WHERE is_python
  GROUP BY id
  HAVING min(open_calls) <> max(open_calls)
),

calls AS (FROM recorded ANTI JOIN crossing USING (id)),

-- A frame has none of the characters that end it or that CSV would quote, and all steps share one.
frames AS MATERIALIZED (
  SELECT
    id, parent_id, run, rank, thread, lane, duration_ns, least(end_ns, parent_end_ns) - start_ns AS inside_ns,
    regexp_replace(regexp_replace(coalesce(name, '?'), '^(ProfilerStep)#\d+$', '\1'), '[;,"\r\n]', ' ', 'g') AS frame
  FROM nested('calls')
),

hashed(id, path, parent_path) AS (
  SELECT id, hash(lane::VARCHAR || frame), NULL::UBIGINT FROM frames WHERE parent_id IS NULL
  UNION ALL
  SELECT frames.id, hash(path::VARCHAR || frame), path FROM hashed JOIN frames ON parent_id = hashed.id
),

paths AS MATERIALIZED (
  SELECT
    run, rank, thread, path, parent_path, frame, count(*) AS calls,
    sum(greatest(duration_ns - coalesce(children_ns, 0), 0)) AS self_ns
  FROM hashed
  JOIN frames USING (id)
  LEFT JOIN (SELECT parent_id AS id, sum(inside_ns) AS children_ns FROM frames GROUP BY ALL) USING (id)
  GROUP BY ALL
),

spelled(path, stack) AS (
  SELECT path, 'thread ' || thread || ';' || frame FROM paths WHERE parent_path IS NULL
  UNION ALL
  SELECT paths.path, stack || ';' || frame FROM spelled JOIN paths ON parent_path = spelled.path
)

SELECT
  run,
  rank,
  thread,
  stack::VARCHAR AS stack,  -- The thread and the calls, outermost first, split by `;`.
  calls::BIGINT AS calls,  -- Of the innermost, under this stack.
  self_ns::BIGINT AS self_ns  -- Their time outside the calls that they made.
FROM paths
JOIN spelled USING (path)
