-- What each host did, by topic, and the device's idle time that it caused. The host rules read this.
-- Scope: rank
-- Needs: step_times
--
-- Calls nest, so a topic's calls and time are those of its costliest name. Each idle gap has one topic, and `launching`
-- takes all idle time that has no other.
WITH names AS MATERIALIZED (
  SELECT
    rank, kind, name, count(*) AS calls, sum(duration_ns) AS total_ns, max(duration_ns) AS max_ns,
    arg_max(thread, duration_ns) AS thread, arg_max(start_ns, duration_ns) AS time_ns
  FROM (
    SELECT rank, kind, name, thread, start_ns, duration_ns FROM framework_calls WHERE kind NOT IN ('enqueue', 'dequeue')
    UNION ALL
    SELECT rank, 'api', name, thread, start_ns, duration_ns FROM api_calls
  )
  GROUP BY ALL
),

topics AS (
  FROM (SELECT *, host_call_kind(kind, name) AS topic FROM names)
  WHERE topic NOT IN ('launching', 'waiting')
  QUALIFY row_number() OVER (PARTITION BY rank, topic ORDER BY kind = 'python', kind = 'api' DESC, total_ns DESC, name) = 1
),

gaps AS MATERIALIZED (
  SELECT
    rank,
    CASE
      WHEN cause NOT IN ('other', 'launching') THEN cause
      WHEN host_call_kind('api', host_call) IN ('memory', 'syncbn') THEN host_call_kind('api', host_call)
      WHEN is_long AND cause IS DISTINCT FROM 'launching' THEN 'silent'
    END AS topic,
    sum(gaps) AS gaps, sum(idle_ns) AS idle_ns, max(longest_ns) AS longest_ns, arg_max(host_call, (idle_ns, host_call)) AS host_call
  FROM (
    SELECT
      rank, cause, host_call, duration_ns >= 1e6 * getvariable('advice_silent_ms') AS is_long,
      count(*) AS gaps, max(duration_ns) AS longest_ns,
      -- Had it not blocked, the host would be no further ahead than it waited.
      sum(if(cause = 'synchronising', least(duration_ns, host_call_ns), duration_ns)) AS idle_ns
    FROM idle_gaps
    GROUP BY ALL
  )
  GROUP BY ALL
),

idle AS (
  FROM gaps WHERE topic IS NOT NULL
  UNION ALL BY NAME
  SELECT rank, 'launching' AS topic, sum(idle_ns) AS idle_ns
  FROM (
    SELECT rank, free_ns + coalesce(preparing_ns, 0) AS idle_ns FROM step_times
    UNION ALL
    SELECT rank, -idle_ns FROM gaps WHERE topic IS NOT NULL
  )
  GROUP BY rank
)

SELECT
  rank,
  'idle'::VARCHAR AS budget,
  topic::VARCHAR AS topic,
  coalesce(name, host_call)::VARCHAR AS subject,
  coalesce(calls, gaps) AS calls,
  coalesce(total_ns, idle_ns) AS total_ns,
  coalesce(max_ns, longest_ns) AS max_ns,
  greatest(idle_ns, 0)::BIGINT AS gain_ns,
  thread,
  time_ns
FROM topics
FULL JOIN (FROM idle ANTI JOIN (FROM rank_facts WHERE NOT records_all_kernels) USING (rank)) USING (rank, topic)
