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
  SELECT rank, taken.name, taken.start_ns, taken.start_ns + taken.duration_ns AS end_ns,
    if(put.start_ns IS NULL, NULL, least(put.start_ns + put.duration_ns, taken.start_ns)) AS enqueued_ns
  FROM (FROM framework_calls WHERE kind = 'dequeue') AS taken
  LEFT JOIN (FROM framework_calls WHERE kind = 'enqueue') AS put USING (rank, queue_id)
  SEMI JOIN (FROM bounds WHERE has_queue) USING (rank)
),

points AS (
  SELECT rank, is_queued AS is_queue, released_ns AS time_ns FROM launches
  UNION SELECT rank, false, blocked_until_ns FROM launches WHERE NOT is_queued AND blocked_until_ns IS NOT NULL
  UNION SELECT rank, false, enqueued_ns FROM dequeues
  UNION SELECT rank, true, end_ns FROM dequeues
  UNION SELECT rank, is_queue, unnest([start_ns, end_ns]) FROM _host_stalls
),

stretches AS (
  SELECT
    rank, is_queue, time_ns AS end_ns, (2 * rank + is_queue::INTEGER) AS lane,
    coalesce(previous_in(lane, time_ns), first_ns) AS since_ns
  FROM (FROM points JOIN bounds USING (rank) WHERE time_ns >= first_ns ORDER BY rank, is_queue, time_ns)
),

-- The queue thread idles between dequeues, and takes each no sooner than it was put.
spans AS (
  SELECT rank, is_queue, since_ns AS start_ns, end_ns FROM stretches WHERE NOT is_queue
  UNION ALL BY NAME
  SELECT
    stretches.rank, is_queue, greatest(since_ns, dequeues.start_ns) AS start_ns, stretches.end_ns,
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
named_spans AS (
  SELECT
    spans.*, task,
    CASE WHEN spans.end_ns <= syncs.end_ns THEN syncs WHEN spans.end_ns <= others.end_ns THEN others END AS stall
  FROM spans
  ASOF JOIN next_tasks ON next_tasks.rank = spans.rank AND next_tasks.is_queue = spans.is_queue AND time_ns >= spans.end_ns
  ASOF LEFT JOIN (FROM _host_stalls WHERE activity = 'synchronising') AS syncs
    ON syncs.rank = spans.rank AND syncs.is_queue = spans.is_queue AND syncs.start_ns < spans.end_ns
  ASOF LEFT JOIN (FROM _host_stalls WHERE activity <> 'synchronising') AS others
    ON others.rank = spans.rank AND others.is_queue = spans.is_queue AND others.start_ns < spans.end_ns
)

SELECT
  rank,
  row_number() OVER (PARTITION BY rank ORDER BY is_queue, end_ns)::BIGINT AS span,  -- From 1, along each lane in turn.
  is_queue::BOOLEAN AS is_queue,
  step,
  task::BIGINT AS next_task,  -- The one that it leads up to.
  coalesce(stall.activity, if(is_queue, 'launching', 'other'))::VARCHAR AS activity,  -- One of `stalls()`, or other.
  coalesce(stall.name, launches.name)::VARCHAR AS name,  -- The stall's call, or else the operator that it leads up to.
  start_ns,
  end_ns,
  enqueued_ns::BIGINT AS enqueued_ns,  -- On the first span of a dequeue.
  coalesce(end_ns = stall.end_ns AND stall.activity = 'synchronising', false)::BOOLEAN AS ends_synchronisation
FROM named_spans
JOIN (SELECT rank, task, step, name FROM launches) AS launches USING (rank, task)
