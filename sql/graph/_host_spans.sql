-- Each host's lanes, cut into spans at every launch and at the edges of every stall.
-- Scope: rank
-- Needs: _tasks
WITH launches AS MATERIALIZED (
  SELECT rank, task, step, coalesce(launched_by, name) AS name, first_ns, issued_ns, released_ns, handed_ns, blocked_until_ns, is_queued
  FROM _tasks
  WHERE issued_ns IS NOT NULL
),

bounds AS (
  SELECT rank, least(min(first_ns), min(handed_ns), min(issued_ns)) AS first_ns, bool_or(is_queued) AS has_queue FROM launches GROUP BY rank
),

-- The queue also carries work that makes no task, such as recording an event.
dequeues AS MATERIALIZED (
  SELECT rank, taken.start_ns, taken.start_ns + taken.duration_ns AS end_ns,
    if(put.start_ns IS NULL, NULL, least(put.start_ns + put.duration_ns, taken.start_ns)) AS enqueued_ns
  FROM (FROM framework_calls WHERE kind = 'dequeue') AS taken
  LEFT JOIN (FROM framework_calls WHERE kind = 'enqueue') AS put USING (rank, queue_id)
  SEMI JOIN (FROM bounds WHERE has_queue) USING (rank)
),

-- Numbered along all lanes in turn, so that the last one begun is the highest so far.
stalls AS MATERIALIZED (
  SELECT *, activity = 'synchronising' AS is_sync, row_number() OVER (ORDER BY rank, is_queue, start_ns) AS stall FROM _host_stalls
),

points AS (
  SELECT rank, is_queue, time_ns, max(sync) AS sync, max(other) AS other
  FROM (
    SELECT rank, is_queue, start_ns AS time_ns, if(is_sync, stall, 0) AS sync, if(is_sync, 0, stall) AS other FROM stalls
    UNION ALL SELECT rank, is_queue, end_ns, 0, 0 FROM stalls
    UNION ALL SELECT rank, is_queued, released_ns, 0, 0 FROM launches
    UNION ALL SELECT rank, false, blocked_until_ns, 0, 0 FROM launches WHERE NOT is_queued AND blocked_until_ns IS NOT NULL
    UNION ALL SELECT rank, false, enqueued_ns, 0, 0 FROM dequeues WHERE enqueued_ns IS NOT NULL
    UNION ALL SELECT rank, true, end_ns, 0, 0 FROM dequeues
  )
  GROUP BY ALL
),

stretches AS (
  SELECT
    rank, is_queue, time_ns AS end_ns, greatest(previous_in(2 * rank + is_queue::INTEGER, time_ns), first_ns) AS since_ns,
    lag(last_sync) OVER () AS sync, lag(last_other) OVER () AS other
  FROM (
    SELECT *, max(sync) OVER so_far AS last_sync, max(other) OVER so_far AS last_other
    FROM (FROM points JOIN bounds USING (rank) ORDER BY rank, is_queue, time_ns)
    WINDOW so_far AS (ROWS UNBOUNDED PRECEDING)
  )
  QUALIFY time_ns >= first_ns
),

-- The queue thread idles between dequeues, and takes each no sooner than it was put.
spans AS (
  SELECT rank, is_queue, since_ns AS start_ns, end_ns, sync, other FROM stretches WHERE NOT is_queue
  UNION ALL BY NAME
  SELECT
    stretches.rank, is_queue, greatest(since_ns, dequeues.start_ns) AS start_ns, stretches.end_ns, sync, other,
    if(dequeues.start_ns >= since_ns, enqueued_ns, NULL) AS enqueued_ns
  FROM (FROM stretches WHERE is_queue) AS stretches
  ASOF JOIN dequeues ON dequeues.rank = stretches.rank AND dequeues.start_ns <= stretches.end_ns
),

next_tasks AS (
  SELECT rank, is_queue, time_ns, min(task) AS task
  FROM (SELECT rank, false AS is_queue, handed_ns AS time_ns, task FROM launches UNION ALL SELECT rank, true, released_ns, task FROM launches WHERE is_queued)
  GROUP BY ALL
),

-- A span belongs to the task that it leads up to. What follows a lane's last launch holds nothing up.
numbered_spans AS (
  SELECT
    spans.rank, spans.is_queue, spans.start_ns, spans.end_ns, enqueued_ns, task,
    row_number() OVER (PARTITION BY spans.rank ORDER BY spans.is_queue, spans.end_ns) AS span,
    CASE
      WHEN (syncs.rank, syncs.is_queue) = (spans.rank, spans.is_queue) AND spans.end_ns <= syncs.end_ns THEN sync
      WHEN (others.rank, others.is_queue) = (spans.rank, spans.is_queue) AND spans.end_ns <= others.end_ns THEN other
    END AS stall
  FROM spans
  ASOF JOIN next_tasks ON next_tasks.rank = spans.rank AND next_tasks.is_queue = spans.is_queue AND time_ns >= spans.end_ns
  LEFT JOIN stalls AS syncs ON syncs.stall = sync
  LEFT JOIN stalls AS others ON others.stall = other
)

SELECT
  spans.rank,
  span::BIGINT AS span,  -- From 1, along each lane in turn.
  spans.is_queue::BOOLEAN AS is_queue,
  step,
  task::BIGINT AS next_task,  -- The one that it leads up to.
  coalesce(activity, if(spans.is_queue, 'launching', 'other'))::VARCHAR AS activity,  -- One of `stalls()`, or other.
  coalesce(stalls.name, launches.name)::VARCHAR AS name,  -- The stall's call, or else the operator that it leads up to.
  spans.start_ns,
  spans.end_ns,
  enqueued_ns::BIGINT AS enqueued_ns,  -- On the first span of a dequeue.
  coalesce(spans.end_ns = stalls.end_ns AND is_sync, false)::BOOLEAN AS ends_synchronisation
FROM numbered_spans AS spans
JOIN launches USING (rank, task)
LEFT JOIN stalls USING (stall)
