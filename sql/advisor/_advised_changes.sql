-- What each piece of advice changes in the execution graph: factors on items, on meetings, or on single nodes.
-- Needs: _advice, _items
--
-- A claim on `computing` names a row of `_kernel_groups`, and one on `communication` an operator. One on `idle` names the
-- `task` that was held up, or the host's `activities` that go, whole or by `saved_host_ns`. Failing both, it shortens the gaps.
WITH claimed AS MATERIALIZED (
  SELECT advice, claims.*
  FROM claims
  JOIN _advice ON _advice.model = claims.model AND _advice.subject IS NOT DISTINCT FROM claims.subject
  WHERE is_replayed AND saved_ns IS NOT NULL
),

kernel_items AS MATERIALIZED (
  SELECT advice, item, peer_group, work_ns, 1 - saved_ns / sum(work_ns) OVER own AS work_factor, 1 - saved_calls / sum(calls) OVER own AS launch_factor
  FROM (
    SELECT advice, rank, op_type AS name, sum(saved_ns) AS saved_ns, sum(saved_calls) AS saved_calls
    FROM claimed JOIN _kernel_groups USING (rank, budget, pool) GROUP BY ALL
  )
  JOIN (FROM _items WHERE kind = 'kernel' AND work_ns > 0) USING (rank, name)
  WINDOW own AS (PARTITION BY advice, rank, name)
),

-- A rank that left only summaries runs the same kernels as its peers.
stand_ins AS (
  SELECT advice, item, 1 - saved_ns / all_ns AS work_factor
  FROM (SELECT advice, peer_group, sum(work_ns * (1 - work_factor)) AS saved_ns FROM kernel_items GROUP BY ALL)
  JOIN (SELECT peer_group, sum(work_ns) AS all_ns FROM _items WHERE kind = 'kernel' AND name IS NOT NULL GROUP BY ALL) USING (peer_group)
  JOIN (FROM _items WHERE kind = 'kernel' AND name IS NULL) USING (peer_group)
),

transfers AS (
  SELECT
    advice, meeting, min(1 - saved_ns / nullif(greatest(transfer_ns, 0) + if(saves_waiting, absent_ns, 0), 0)) AS work_factor,
    if(bool_or(saves_waiting), work_factor, 1) AS absent_factor
  FROM (FROM claimed WHERE budget = 'communication') AS claimed
  JOIN _tasks ON _tasks.rank = claimed.rank AND op_id = pool
  JOIN _meetings ON _meetings.rank = claimed.rank AND node = _tasks.task
  GROUP BY advice, meeting
),

idling AS MATERIALIZED (
  SELECT claimed.*, has_host AND activities IS NOT NULL AS is_on_host FROM claimed JOIN _graph_ranks USING (rank) WHERE budget = 'idle'
),

-- A gap far out of line has advice of its own.
long_spans AS (
  SELECT item, sum(work_ns) AS long_ns
  FROM _nodes SEMI JOIN (FROM _long_gaps WHERE kind <> 'device_stall') AS gaps ON gaps.rank = _nodes.rank AND task = next_task
  WHERE activity IN ('other', 'launching')
  GROUP BY item
),

host_items AS (
  SELECT
    advice, item, activity = 'synchronising' AS is_unblocked,
    coalesce(1 - saved_host_ns / nullif(sum(work_ns) OVER (PARTITION BY advice, rank), 0), long_ns / nullif(work_ns, 0), 0) AS work_factor
  FROM (FROM idling WHERE is_on_host) JOIN _items USING (rank) LEFT JOIN long_spans USING (item)
  WHERE kind = 'host' AND list_contains(activities, activity)
),

copies AS (
  SELECT advice, item, 0 AS work_factor FROM idling JOIN _items USING (rank) WHERE kind = 'copy' AND list_contains(activities, 'copying')
),

gaps AS (
  SELECT advice, item, 1 - saved_ns / nullif(sum(gap_ns) OVER (PARTITION BY advice, rank), 0) AS gap_factor
  FROM (FROM idling WHERE NOT is_on_host AND task IS NULL AND activities IS DISTINCT FROM ['copying']) JOIN _items USING (rank)
  WHERE kind <> 'late_start'
),

held_tasks AS (
  SELECT
    advice, rank, node, 1 - saved_ns / nullif(sum(if(kind = 'host', work_ns, gap_ns)) OVER (PARTITION BY advice, rank, task), 0) AS factor,
    if(kind = 'host', factor, 1) AS work_factor, factor AS gap_factor
  FROM (SELECT advice, rank, task, model = '_rule_device_stall' AS is_launched, sum(saved_ns) AS saved_ns FROM idling GROUP BY ALL)
  JOIN (SELECT *, if(kind = 'host', next_task, node) AS task FROM _nodes) USING (rank, task)
  WHERE NOT (is_launched AND kind = 'host')
)

SELECT
  advice::BIGINT AS advice,
  item::BIGINT AS item,
  meeting::BIGINT AS meeting,
  (first_node + node)::BIGINT AS node,  -- Over all ranks.
  least(greatest(coalesce(work_factor, 1), 0), 1)::DOUBLE AS work_factor,
  greatest(coalesce(gap_factor, 1), 0)::DOUBLE AS gap_factor,
  greatest(coalesce(absent_factor, 1), 0)::DOUBLE AS absent_factor,
  greatest(coalesce(launch_factor, 1), 0)::DOUBLE AS launch_factor,
  if(is_unblocked, 0, 1)::DOUBLE AS wait_factor  -- 0 where the host no longer waits for its device.
FROM (
  FROM kernel_items UNION ALL BY NAME FROM stand_ins UNION ALL BY NAME FROM transfers UNION ALL BY NAME FROM host_items
  UNION ALL BY NAME FROM copies UNION ALL BY NAME FROM gaps UNION ALL BY NAME FROM held_tasks
)
LEFT JOIN (SELECT rank, first_node FROM _graph_ranks) USING (rank)
ORDER BY advice
