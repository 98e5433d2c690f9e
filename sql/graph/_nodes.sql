-- The nodes of each rank's graph, numbered as in `_edges`. Each waits for its edges, idles for its gap, and then works.
-- Scope: rank
-- Needs: _tasks
WITH ranks_with_tasks AS (
  SELECT
    rank, max(task) AS tasks, least(min(first_ns), min(handed_ns), min(issued_ns)) AS first_ns, arg_min_null(step, task) AS step
  FROM _tasks
  GROUP BY rank
),

nodes AS (
  SELECT rank, 0 AS node, step, 'late_start' AS kind, 0 AS work_ns, first_ns AS end_ns FROM ranks_with_tasks
  UNION ALL BY NAME
  SELECT rank, task AS node, step, kind, name, end_ns - start_ns AS work_ns, end_ns FROM _tasks
  UNION ALL BY NAME
  SELECT
    rank, tasks + span AS node, _host_spans.step, if(activity = 'waiting', 'barrier', 'host') AS kind, activity, name, next_task,
    end_ns - coalesce(resumed_ns, start_ns) AS work_ns, end_ns
  FROM _host_spans
  JOIN ranks_with_tasks USING (rank)
  LEFT JOIN _host_waits USING (rank, span)
)

SELECT
  rank,
  node::BIGINT AS node,
  step,
  kind::VARCHAR AS kind,  -- late_start, kernel, copy, meeting, host, or barrier for a host that waits for other hosts.
  activity::VARCHAR AS activity,  -- Of a host's span.
  name::VARCHAR AS name,
  next_task,
  (hash(rank, step, kind, activity, name) >> 1)::BIGINT AS item,  -- The row in `_items`.
  -- A thread that is late to take its work is part of the host's time.
  (work_ns + if(kind = 'host', coalesce(gap_ns, 0), 0))::BIGINT AS work_ns,
  if(kind = 'host', 0, coalesce(gap_ns, 0))::BIGINT AS gap_ns,
  end_ns
FROM nodes
LEFT JOIN (SELECT rank, node, max(gap_ns) AS gap_ns FROM _edges WHERE gap_ns > 0 GROUP BY ALL) USING (rank, node)
