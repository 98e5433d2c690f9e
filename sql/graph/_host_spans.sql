-- Each host's lanes, cut into spans at every launch and at the edges of every stall.
-- Scope: rank
-- Needs: _tasks
WITH launches AS NOT MATERIALIZED (FROM _tasks WHERE issued_ns IS NOT NULL),

bounds AS MATERIALIZED (
  SELECT rank, least(min(first_ns), min(handed_ns), min(issued_ns)) AS first_ns, bool_or(is_queued) AS has_queue FROM launches GROUP BY rank
),

-- The queue also carries work that makes no task, such as recording an event.
dequeues AS NOT MATERIALIZED (FROM _dequeues SEMI JOIN (FROM bounds WHERE has_queue) USING (rank)),

-- Numbered along all lanes in turn, so that the last one begun is the highest so far.
stalls AS MATERIALIZED (
  SELECT *, activity = 'synchronising' AS is_sync, row_number() OVER (ORDER BY rank, is_queue, start_ns) AS stall FROM _host_stalls
),

-- Where a lane is cut, and where it hands a task over. A lane is twice the rank, plus 1 for the queue's thread.
moments(lane, time_ns, is_cut, task) AS (
  SELECT 2 * rank + is_queue::INTEGER, unnest([start_ns, end_ns]), true, NULL FROM stalls
  UNION ALL SELECT 2 * rank + is_queued::INTEGER, released_ns, true, task FROM launches
  UNION ALL SELECT 2 * rank, handed_ns, false, task FROM launches WHERE is_queued
  UNION ALL SELECT 2 * rank, blocked_until_ns, true, NULL FROM launches WHERE NOT is_queued AND blocked_until_ns IS NOT NULL
  UNION ALL SELECT 2 * rank, enqueued_ns, true, NULL FROM dequeues WHERE enqueued_ns IS NOT NULL
  UNION ALL SELECT 2 * rank + 1, end_ns, true, NULL FROM dequeues
),

-- A span belongs to the task that it leads up to. What follows a lane's last launch holds nothing up.
cuts AS (
  SELECT lane, time_ns, latest_in(lane, task) AS next_task
  FROM (SELECT lane, time_ns, bool_or(is_cut) AS is_cut, min(task) AS task FROM moments GROUP BY ALL ORDER BY lane, time_ns DESC)
  QUALIFY is_cut AND next_task IS NOT NULL
),

-- Each cut, with what began last: a dequeue at or before it, and a stall of either kind before it. `turn` orders those of one instant.
circumstances AS (
  SELECT
    lane, time_ns, next_task, latest_in(lane, if(turn = 0, time_ns, NULL)) AS taken_ns,
    latest_in(lane, if(turn = 0, enqueued_ns IS NOT NULL, NULL)) AS was_put, latest_in(lane, enqueued_ns) AS put_ns,
    latest_in(lane, sync) AS last_sync, latest_in(lane, other) AS last_other
  FROM (
    SELECT 2 * rank + 1 AS lane, start_ns AS time_ns, 0 AS turn, enqueued_ns FROM dequeues
    UNION ALL BY NAME
    SELECT lane, time_ns, 1 AS turn, next_task FROM cuts JOIN bounds ON rank = lane >> 1 WHERE time_ns >= first_ns
    UNION ALL BY NAME
    SELECT 2 * rank + is_queue::INTEGER AS lane, start_ns AS time_ns, 2 AS turn, if(is_sync, stall, NULL) AS sync, if(is_sync, NULL, stall) AS other
    FROM stalls
    ORDER BY lane, time_ns, turn, enqueued_ns
  )
  QUALIFY turn = 1
),

stretches AS (
  SELECT * EXCLUDE (lane), lane >> 1 AS rank, lane % 2 = 1 AS is_queue, previous_in(lane, time_ns) AS previous_ns
  FROM circumstances
  QUALIFY NOT is_queue OR taken_ns IS NOT NULL
),

spans AS (
  SELECT
    stretches.*, greatest(previous_ns, first_ns) AS since_ns,
    CASE WHEN time_ns <= syncs.end_ns THEN last_sync WHEN time_ns <= others.end_ns THEN last_other END AS stall
  FROM numbered_in_rank('stretches') AS stretches
  JOIN bounds USING (rank)
  LEFT JOIN stalls AS syncs ON syncs.stall = last_sync
  LEFT JOIN stalls AS others ON others.stall = last_other
)

SELECT
  spans.rank,
  number::BIGINT AS span,  -- From 1, along each lane in turn.
  spans.is_queue::BOOLEAN AS is_queue,
  step,
  next_task::BIGINT AS next_task,  -- The one that it leads up to.
  coalesce(activity, if(spans.is_queue, 'launching', 'other'))::VARCHAR AS activity,  -- One of `stalls()`, or other.
  coalesce(stalls.name, launched_by, launches.name)::VARCHAR AS name,  -- The stall's call, or else the operator that it leads up to.
  greatest(since_ns, taken_ns)::BIGINT AS start_ns,  -- The queue's thread idles between dequeues.
  time_ns::BIGINT AS end_ns,
  if(was_put AND taken_ns >= since_ns, put_ns, NULL)::BIGINT AS enqueued_ns,  -- On the first span of a dequeue.
  coalesce(time_ns = stalls.end_ns AND is_sync, false)::BOOLEAN AS ends_synchronisation
FROM spans
JOIN launches ON launches.rank = spans.rank AND task = next_task
LEFT JOIN stalls USING (stall)
