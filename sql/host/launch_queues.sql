-- How long each task waited on its way to the device, and how many waited with it.
-- Scope: query
--
-- On the device's queue the wait is the launch's lead. A lead near 0 means that the device was waiting for the host.
-- A launch can be stamped a few microseconds after its task's start.
WITH waits AS NOT MATERIALIZED (
  SELECT run, rank, 'device' AS queue, name, kernel_id, least(issued_ns, start_ns) AS entered_ns, start_ns AS left_ns
  FROM _tasks
  WHERE issued_ns IS NOT NULL
  UNION ALL
  SELECT run, rank, 'host', name, NULL, enqueued_ns, start_ns FROM _dequeues WHERE enqueued_ns IS NOT NULL
),

edges AS (
  SELECT *, unnest([entered_ns, left_ns]) AS time_ns, unnest([1, -1]) AS change FROM waits
)

SELECT
  run,
  rank,
  queue::VARCHAR AS queue,  -- host (torch_npu's queue, from enqueue to dequeue) or device (from launch to start).
  name::VARCHAR AS name,  -- The task, or its dequeue.
  kernel_id,
  entered_ns::BIGINT AS entered_ns,  -- When it joined the queue.
  (left_ns - entered_ns)::BIGINT AS wait_ns,  -- How long it stayed.
  (sum(change) OVER (PARTITION BY run, rank, queue ORDER BY time_ns))::BIGINT AS depth  -- Tasks on the queue once it had joined, over all streams.
FROM edges
QUALIFY change = 1
