-- name: _steps
-- The dump's own figures where it has them. Its bubble leaves out batched sends and receives, so those are added.
WITH waits AS (
  SELECT
    rank, step,
    sum(total_ns) FILTER (lower(kind) IN ('receive', 'recv')) AS receive_ns,
    sum(coalesce(exposed_ns, total_ns)) FILTER (lower(kind) LIKE '%sendrecv') AS batched_ns
  FROM communication_by_group
  WHERE NOT is_within_stage(role)
  GROUP BY ALL
),

figures AS (
  SELECT * EXCLUDE (device) FROM reported_steps QUALIFY row_number() OVER (PARTITION BY rank, step ORDER BY device) = 1
  UNION ALL BY NAME
  SELECT rank, step, computing_ns, communication_ns, exposed_communication_ns, overlapped_ns, free_ns, preparing_ns
  FROM step_times
  ANTI JOIN reported_steps USING (rank)
)

SELECT
  figures.* REPLACE (coalesce(bubble_ns, receive_ns, 0) + coalesce(batched_ns, 0) AS bubble_ns),
  computing_ns + exposed_communication_ns + free_ns AS span_ns,
  stage, dp_index, tp_index
FROM figures
LEFT JOIN waits ON waits.rank = figures.rank AND waits.step IS NOT DISTINCT FROM figures.step
LEFT JOIN layout ON layout.rank = figures.rank

-- name: ClusterStepTraceTime
-- A stage's row is that of its rank with the longest step, so that its parts add up.
WITH stages AS (
  SELECT *, list_sort(list(rank) OVER (PARTITION BY step, stage)) AS ranks
  FROM _steps
  WHERE stage IS NOT NULL AND (SELECT count(DISTINCT stage) FROM whole.layout) > 1
  QUALIFY row_number() OVER (PARTITION BY step, stage ORDER BY span_ns DESC, rank) = 1
)

SELECT
  coalesce(step::VARCHAR, '') AS step,
  if(ranks IS NULL, 'rank', 'stage') AS type,
  if(ranks IS NULL, rank::VARCHAR, rank_set(ranks)) AS "index",
  us(computing_ns) AS computing,
  us(exposed_communication_ns) AS communication_not_overlapped,
  us(overlapped_ns) AS overlapped,
  us(communication_ns) AS communication,
  us(free_ns) AS free,
  us(span_ns - bubble_ns) AS stage,
  us(bubble_ns) AS bubble,
  us(exposed_communication_ns - bubble_ns) AS communication_not_overlapped_and_exclude_receive,
  us(preparing_ns) AS preparing,
  if(ranks IS NULL, dp_index::VARCHAR, 'NA') AS dp_index,
  if(ranks IS NULL, rows.stage::VARCHAR, 'NA') AS pp_index,
  if(ranks IS NULL, tp_index::VARCHAR, 'NA') AS tp_index
FROM (FROM _steps UNION ALL BY NAME FROM stages) AS rows
ORDER BY type, rows.step, rank

-- name: cluster_step_trace_time
SELECT
  nullif(step, '') AS "Step", type AS "Type", python_tuple("index") AS "Index", computing AS "Computing",
  communication_not_overlapped AS "Communication(Not Overlapped)", overlapped AS "Overlapped",
  communication AS "Communication", free AS "Free", stage AS "Stage", bubble AS "Bubble",
  communication_not_overlapped_and_exclude_receive AS "Communication(Not Overlapped and Exclude Receive)",
  preparing AS "Preparing", dp_index AS "DP Index", pp_index AS "PP Index", tp_index AS "TP Index"
FROM ClusterStepTraceTime

-- name: ClusterBaseInfo
SELECT
  'distributed_args' AS key,
  json_group_object(key[18:], CASE WHEN json_valid(value) THEN value::JSON ELSE to_json(value) END)::VARCHAR AS value
FROM (FROM metadata WHERE key LIKE 'distributed_args.%' AND key <> 'distributed_args.rank' QUALIFY rank = min(rank) OVER ())
HAVING count(*) > 0

-- name: HostInfo
SELECT DISTINCT host_id AS hostUid, host AS hostName FROM ranks WHERE host_id IS NOT NULL ORDER BY ALL

-- name: RankDeviceMap
SELECT rank AS rankId, device AS deviceId, host_id AS hostUid, getvariable('location') || '/' || path AS profilePath
FROM ranks
WHERE host_id IS NOT NULL
ORDER BY rank

-- name: ClusterTimeSummary
-- As the vendor defines it, `free` loses even the copies before the first kernel, so that the parts give the span.
SELECT
  rank,
  step,
  us(coalesce(host_step_ns, step_ns)) AS stepTime,
  us(computing_ns) AS computation,
  us(exposed_communication_ns) AS communicationNotOverlapComputation,
  us(overlapped_ns) AS communicationOverlapComputation,
  us(communication_ns) AS communication,
  us(greatest(free_ns - coalesce(exposed_copy_ns, 0), 0)) AS free,
  us(wait_ns) AS communicationWaitStageTime,
  us(transfer_ns) AS communicationTransmitStageTime,
  us(copy_ns) AS memory,
  us(exposed_copy_ns) AS memoryNotOverlapComputationCommunication
FROM step_breakdown
ORDER BY rank, step

-- name: FreeAnalysis
-- The vendor's test: if the next task waited no longer in the queue than the one before, the framework sent nothing.
WITH gaps AS MATERIALIZED (
  SELECT rank, before_id, kernel_id AS after_id, busy_ns AS start_ns, start_ns AS end_ns
  FROM (
    SELECT
      *,
      max(start_ns + duration_ns) OVER earlier AS busy_ns,
      arg_max(kernel_id, start_ns + duration_ns) OVER earlier AS before_id
    FROM (SELECT rank, kernel_id, start_ns, duration_ns FROM kernels)
    WINDOW earlier AS (PARTITION BY rank ORDER BY kernel_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
  ) AS tasks
  WHERE tasks.start_ns > busy_ns
  QUALIFY row_number() OVER (PARTITION BY rank ORDER BY tasks.start_ns - busy_ns DESC, busy_ns) <= getvariable('top_num')
),

inside AS (
  SELECT
    gaps.rank, after_id, name, tasks.start_ns + duration_ns AS task_end_ns,
    tasks.start_ns - coalesce(max(task_end_ns) OVER (
      PARTITION BY gaps.rank, after_id ORDER BY tasks.start_ns ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), gaps.start_ns) AS free_ns,
    end_ns
  FROM device_tasks AS tasks
  ASOF JOIN gaps ON gaps.rank = tasks.rank AND gaps.start_ns < tasks.start_ns
  WHERE task_end_ns < end_ns
),

running AS (
  SELECT
    rank, after_id,
    string_agg(format('{} {} tasks', tasks, name), ', ' ORDER BY tasks DESC, name) AS tasks,
    greatest(max(free_ns), min(rest_ns)) AS free_ns
  FROM (
    SELECT rank, after_id, name, count(*) AS tasks, max(free_ns) AS free_ns, min(end_ns - task_end_ns) AS rest_ns
    FROM inside
    GROUP BY ALL
  )
  GROUP BY ALL
),

launches AS MATERIALIZED (
  SELECT
    kernels.rank, kernel_id,
    min(operators.start_ns + operators.duration_ns) AS asked_ns,
    min(calls.start_ns) AS start_ns,
    max(calls.start_ns + calls.duration_ns) AS end_ns
  FROM kernels
  SEMI JOIN (SELECT rank, unnest([before_id, after_id]) AS kernel_id FROM gaps) USING (rank, kernel_id)
  LEFT JOIN framework_calls AS operators
    ON operators.rank = kernels.rank AND operators.start_ns = launch_ns AND operators.name = launched_by
  LEFT JOIN api_calls AS calls ON calls.rank = kernels.rank AND calls.connection_id = kernels.connection_id
  GROUP BY ALL
)

SELECT
  gaps.rank AS rankId,
  us_text(gaps.start_ns) AS "startTime(us)",
  us_text(gaps.end_ns) AS "endTime(us)",
  us(gaps.end_ns - gaps.start_ns) AS "duration(us)",
  if(tasks IS NULL, us(after.asked_ns - before.asked_ns), NULL) AS "pytorchIdleTime(us)",
  if(tasks IS NULL, us(after.end_ns - before.end_ns), NULL) AS "cannIdleTime(us)",
  CASE
    WHEN tasks IS NOT NULL THEN format('Device task running: {}, max remaining free {} us', tasks, us(free_ns))
    WHEN (after.start_ns - after.asked_ns) - (before.start_ns - before.asked_ns) IS NULL
      THEN 'Skip free analysis due to no pytorch dispatch time.'
    WHEN (after.start_ns - after.asked_ns) - (before.start_ns - before.asked_ns) < 50_000
      THEN format('Idle Pytorch layer: no task dispatched in {} us', us(after.asked_ns - before.asked_ns))
    WHEN after.start_ns - before.end_ns >= greatest(after.end_ns - after.start_ns, before.end_ns - before.start_ns)
      THEN format('Abnormal CANN layer: long time between two node@launch {} us', us(after.start_ns - before.end_ns))
    ELSE format(
      'Abnormal CANN layer: long node@launch {} us', us(greatest(after.end_ns - after.start_ns, before.end_ns - before.start_ns))
    )
  END AS reason
FROM gaps
LEFT JOIN running ON running.rank = gaps.rank AND running.after_id = gaps.after_id
LEFT JOIN launches AS before ON before.rank = gaps.rank AND before.kernel_id = before_id
LEFT JOIN launches AS after ON after.rank = gaps.rank AND after.kernel_id = gaps.after_id
ORDER BY rankId, "duration(us)" DESC

-- name: _frequency_lists
SELECT rank AS rankId, list(mhz::BIGINT ORDER BY mhz)::VARCHAR AS aicoreFrequency, list(state) AS states
FROM frequencies
GROUP BY rank
ORDER BY rank

-- name: FreeFrequencyRanks
SELECT rankId, aicoreFrequency FROM _frequency_lists WHERE 'idle' IN states AND 'throttled' NOT IN states

-- name: AbnormalFrequencyRanks
SELECT rankId, aicoreFrequency FROM _frequency_lists WHERE 'throttled' IN states
