-- What each host did, by topic, and the device's idle time under it. The rules on idling read this.
-- Scope: rank
-- Needs: step_times
--
-- Calls nest, so a topic's calls and time are those of its costliest name. `launching` is all ordinary work.
WITH topics AS (
  SELECT rank, name, activity AS topic, sum(calls) AS calls, sum(total_ns) AS total_ns
  FROM _call_totals AS names
  WHERE kind NOT IN ('enqueue', 'dequeue') AND topic NOT IN ('launching', 'waiting')
  GROUP BY rank, kind, name, topic
  QUALIFY row_number() OVER (PARTITION BY rank, topic ORDER BY kind = 'python', kind = 'api' DESC, sum(names.total_ns) DESC, name) = 1
),

parts AS (
  SELECT
    *,
    CASE
      WHEN cause NOT IN ('other', 'launching') THEN cause
      WHEN host_call_kind('api', host_call) IN ('memory', 'syncbn') THEN host_call_kind('api', host_call)
      ELSE 'launching'
    END AS topic,
    sum(idle_ns) OVER (PARTITION BY rank, topic, launch_stage) AS stage_ns,
    sum(idle_ns) FILTER (host_call IS NOT NULL) OVER (PARTITION BY rank, topic, launch_stage, host_call) AS call_ns,
    sum(idle_ns) FILTER (source IS NOT NULL) OVER (PARTITION BY rank, topic, source) AS source_ns
  FROM idle_causes
  SEMI JOIN (FROM rank_facts WHERE records_all_kernels AND records_all_waits) USING (rank)
),

idle AS (
  SELECT
    rank, topic, sum(idle_ns) AS idle_ns, arg_max(launch_stage, (stage_ns, launch_stage)) AS launch_stage, max(stage_ns) AS stage_ns,
    arg_max(host_call, (stage_ns, call_ns, host_call)) AS host_call,
    arg_max(call_ns, (stage_ns, call_ns)) AS call_ns, arg_max(source, (source_ns, source)) AS source
  FROM parts
  GROUP BY rank, topic
)

SELECT
  rank,
  'idle'::VARCHAR AS budget,
  topic::VARCHAR AS topic,
  coalesce(name, host_call)::VARCHAR AS subject,
  calls,
  coalesce(stalled_ns, total_ns, idle_ns) AS total_ns,
  coalesce(idle_ns, 0)::BIGINT AS saved_ns,
  launch_stage,
  stage_ns::BIGINT AS stage_ns,
  call_ns::BIGINT AS call_ns,  -- The most idle time under one named call.
  source
FROM topics
FULL JOIN idle USING (rank, topic)
LEFT JOIN (
  SELECT rank, activity AS topic, sum(end_ns - start_ns) AS stalled_ns FROM _host_stalls WHERE activity IN ('data_loading', 'synchronising') GROUP BY ALL
) USING (rank, topic)
