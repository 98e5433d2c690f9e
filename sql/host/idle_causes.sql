-- All of each device's idle time, by how far the next launch had come, by host call, and by the job's own line.
-- Scope: rank
-- Grain: rank, step, is_before_step, launch_stage, cause, host_call, source
-- Needs: step_times
-- Audit: positive: idle_ns > 0
--
-- It adds up to `preparing_ns` and `free_ns` of `step_times`. Each instant goes to the first stage that applies. A gap of
-- 20 µs or more has the cause that `idle_gaps` gives it. Ranges around operators, such as an optimizer's step, are Python.
WITH stretches AS NOT MATERIALIZED (
  SELECT *, device_cause IS NULL AND (issued_ns IS NOT NULL OR rank IN (SELECT rank FROM _call_totals)) AS is_traced
  FROM _idle_stretches
),

held AS MATERIALIZED (
  FROM stretches WHERE is_traced
),

-- Those that touch such a stretch. A dequeue does from when its work was queued.
calls AS MATERIALIZED (
  SELECT calls.*
  FROM (
    SELECT rank, thread, kind, name, start_ns AS since_ns, start_ns, start_ns + duration_ns AS end_ns
    FROM framework_calls
    WHERE kind = 'operator' AND (contains(name, '::') OR sequence_number >= 0)
    UNION ALL
    SELECT rank, thread, 'dequeue', name, least(enqueued_ns, start_ns), start_ns, end_ns FROM _dequeues
  ) AS calls
  ASOF JOIN (SELECT rank, start_ns, end_ns FROM held) AS held ON held.rank = calls.rank AND held.end_ns > since_ns
  WHERE held.start_ns < calls.end_ns
),

-- The backward engine's wrapper names only what runs outside the operators in it.
outermost AS MATERIALIZED (
  SELECT * EXCLUDE (since_ns), kind = 'operator' AND (starts_with(name, 'autograd::') OR NOT contains(name, '::')) AS is_wrapper
  FROM calls
  WHERE start_ns < end_ns
  QUALIFY start_ns >= coalesce(max(end_ns) OVER (
    PARTITION BY rank, thread, kind, is_wrapper ORDER BY start_ns, end_ns DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
  ), start_ns)
),

intervals AS MATERIALIZED (
  SELECT rank AS lane, start_ns, end_ns, 1 AS weight FROM held
  UNION ALL SELECT rank, greatest(start_ns, issued_ns), end_ns, 2 FROM held WHERE issued_ns < end_ns
  UNION ALL SELECT rank, start_ns, end_ns, if(kind = 'dequeue', 2, 1 << 16) FROM outermost
  UNION ALL SELECT rank, since_ns, start_ns, 1::BIGINT << 32 FROM calls WHERE since_ns < start_ns
  UNION ALL SELECT rank, start_ns, start_ns + duration_ns, 0 FROM idle_gaps WHERE cause IS NOT NULL
),

staged AS (
  SELECT
    rank, step, is_before_step, kernel_id, swept.start_ns, duration_ns,
    CASE
      WHEN is_launched THEN 'device'
      WHEN weight & 65534 > 0 THEN 'launching'
      WHEN weight >> 32 > 0 THEN 'queued'
      WHEN weight >> 16 > 0 THEN 'operator'
      WHEN rank IN (SELECT rank FROM _call_totals WHERE kind = 'operator' AND contains(name, '::')) THEN 'python'
      ELSE 'unknown'
    END AS launch_stage
  FROM (FROM sweep('intervals') WHERE weight % 2 = 1) AS swept
  ASOF JOIN held ON held.rank = lane AND held.start_ns <= swept.start_ns
),

named AS (
  SELECT
    staged.*,
    if(staged.start_ns < gaps.start_ns + gaps.duration_ns AND gaps.cause NOT IN ('copying', 'device', 'in_graph'), gaps, NULL) AS gap,
    CASE
      WHEN launch_stage = 'launching' THEN if(staged.start_ns < dequeues.end_ns, dequeues, NULL)
      WHEN launch_stage = 'operator' THEN if(staged.start_ns < operators.end_ns, operators, wrappers)
    END AS call
  FROM staged
  ASOF LEFT JOIN (FROM idle_gaps WHERE cause IS NOT NULL) AS gaps ON gaps.rank = staged.rank AND gaps.start_ns <= staged.start_ns
  ASOF LEFT JOIN (FROM outermost WHERE kind = 'dequeue') AS dequeues ON dequeues.rank = staged.rank AND dequeues.start_ns <= staged.start_ns
  ASOF LEFT JOIN (FROM outermost WHERE kind = 'operator' AND NOT is_wrapper) AS operators
    ON operators.rank = staged.rank AND operators.start_ns <= staged.start_ns
  ASOF LEFT JOIN (FROM outermost WHERE is_wrapper) AS wrappers ON wrappers.rank = staged.rank AND wrappers.start_ns <= staged.start_ns
),

pieces AS (
  SELECT
    named.rank, step, is_before_step, launch_stage, duration_ns,
    coalesce(gap.cause, CASE launch_stage WHEN 'unknown' THEN NULL WHEN 'device' THEN 'device' WHEN 'operator' THEN 'other' WHEN 'python' THEN 'other' ELSE 'launching' END) AS cause,
    if(cause IN ('other', 'launching'), coalesce(call.name, if(launch_stage = 'launching', operator, NULL), gap.host_call), gap.host_call) AS host_call,
    -- The queue's thread works for the next kernel, whatever line the job has reached.
    if(launch_stage IN ('launching', 'queued'), origins.source, coalesce(lines.source, if(cause = 'other', origins.source, NULL))) AS source
  FROM (
    SELECT named.*, if(launch_stage = 'operator', call.thread, coalesce(launch_thread, main_thread)) AS thread
    FROM named
    LEFT JOIN (SELECT rank, kernel_id, launch_thread FROM kernels) USING (rank, kernel_id)
    LEFT JOIN (SELECT rank, arg_min(thread, (time_ns, thread)) AS main_thread FROM _source_lines GROUP BY rank) USING (rank)
  ) AS named
  LEFT JOIN kernel_origins AS origins USING (rank, kernel_id)
  ASOF LEFT JOIN _source_lines AS lines ON lines.rank = named.rank AND lines.thread = named.thread AND time_ns <= start_ns
  UNION ALL BY NAME
  SELECT rank, step, is_before_step, if(is_launched, 'device', 'unknown') AS launch_stage, end_ns - start_ns AS duration_ns, device_cause AS cause
  FROM stretches
  WHERE NOT is_traced
),

summaries AS MATERIALIZED (
  SELECT rank, step, unnest([true, false]) AS is_before_step, 'unknown' AS launch_stage, unnest([preparing_ns, free_ns]) AS duration_ns
  FROM step_times
  WHERE source = 'summary'
)

SELECT
  rank,
  step,
  is_before_step::BOOLEAN AS is_before_step,  -- It lies before the step's first kernel.
  launch_stage::VARCHAR AS launch_stage,  -- device, once the next task is launched. Before that: launching (in the runtime, or on the queue's thread), queued (for that thread), operator, python (between operators) or unknown.
  cause::VARCHAR AS cause,  -- As in `idle_gaps`; NULL where the host was not recorded.
  host_call::VARCHAR AS host_call,  -- The stall's call, or else the operator that was running or being launched.
  source::VARCHAR AS source,  -- The innermost line of the job's own code; NULL without stacks.
  sum(duration_ns)::BIGINT AS idle_ns  -- Summed over gaps.
FROM (
  FROM pieces WHERE NOT EXISTS (FROM summaries WHERE summaries.rank = pieces.rank AND summaries.step IS NOT DISTINCT FROM pieces.step)
  UNION ALL BY NAME
  FROM summaries WHERE duration_ns > 0
)
GROUP BY rank, step, is_before_step, launch_stage, cause, host_call, source
ORDER BY rank, step, idle_ns DESC, launch_stage, cause, host_call, source
