-- A line of the job's own code behind each operator type and host topic, where stacks were recorded.
-- Scope: rank
-- Needs: framework_calls
WITH outermost AS (
  SELECT rank, thread, start_ns, start_ns + duration_ns AS end_ns, call_stack
  FROM framework_calls
  WHERE call_stack <> '' AND kind = 'operator' AND starts_with(name, 'aten::')
  QUALIFY start_ns >= coalesce(max(start_ns + duration_ns) OVER (
    PARTITION BY rank, thread ORDER BY start_ns, duration_ns DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
  ), start_ns)
),

wanted AS (
  SELECT rank, unnest([op_type, chain]) AS subject, thread, time_ns, total_ns FROM _kernel_groups
  UNION ALL
  SELECT rank, subject, thread, time_ns, total_ns FROM _host_topics
),

stacks AS (
  SELECT wanted.rank, subject, string_split(arg_max(call_stack, (total_ns, time_ns)), chr(10)) AS frames
  FROM wanted
  ASOF JOIN outermost ON outermost.rank = wanted.rank AND outermost.thread = wanted.thread AND start_ns <= time_ns
  WHERE time_ns <= end_ns AND subject IS NOT NULL
  GROUP BY ALL
)

SELECT
  rank,
  subject::VARCHAR AS subject,
  coalesce(list_filter(frames, lambda frame: NOT regexp_matches(frame, '(^|/)torch(_npu)?/'))[1], frames[1])::VARCHAR AS source
FROM stacks
