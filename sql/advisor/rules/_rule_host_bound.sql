-- The device waits for the host's ordinary work. Its gain is that of a host which keeps up.
-- Needs: _host_topics
-- Feeds: claims
--
-- Where the host was recorded its cause is the host's busy time, since a rank may wait for a slower host inside a collective.
WITH gaps AS (
  SELECT rank, count(*) AS gaps, quantile_disc(duration_ns, 0.5) AS usual_ns, max(duration_ns) AS longest_ns, sum(duration_ns) AS gaps_ns
  FROM idle_gaps
  ANTI JOIN (SELECT rank, total_ns AS duration_ns FROM _long_gaps) USING (rank, duration_ns)
  WHERE coalesce(cause, 'other') IN ('other', 'launching')
  GROUP BY rank
),

waits AS (
  SELECT
    _host_topics.*, all_idle_ns, gaps, usual_ns, longest_ns, gaps_ns, busy_ns, steps, coalesce(long_ns, 0) AS long_ns, saved_ns - coalesce(long_ns, 0) AS idle_ns,
    rank IN (SELECT rank FROM _kernel_groups) AS has_kernels,
    (SELECT list(option ORDER BY option) FROM _slowing_options) AS options
  FROM _host_topics
  JOIN _rank_budgets USING (rank)
  LEFT JOIN gaps USING (rank)
  LEFT JOIN (SELECT rank, sum(saved_ns) AS long_ns FROM _long_gaps WHERE kind <> 'device_stall' GROUP BY rank) USING (rank)
  LEFT JOIN (SELECT rank, sum(work_ns) AS busy_ns FROM _items WHERE activity IN ('other', 'launching') GROUP BY rank) USING (rank)
  WHERE topic = 'launching'
),

claimed AS (
  SELECT
    rank, 'host' AS subject, budget, CASE WHEN busy_ns IS NULL THEN idle_ns WHEN launch_stage = 'unknown' THEN all_idle_ns - long_ns ELSE busy_ns - long_ns END AS total_ns,
    idle_ns AS saved_ns, launch_stage = 'unknown' AS is_unseen,
    ['other', 'launching'] AS activities, getvariable('advice_idle_share') AS least_share, source,
    CASE
      WHEN launch_stage = 'unknown' AND NOT has_kernels THEN 'advice_idle_in_summary'
      WHEN launch_stage = 'unknown' AND 2 * coalesce(gaps_ns, 0) < idle_ns THEN 'advice_tiny_gaps'
      WHEN launch_stage = 'unknown' THEN if(4 * longest_ns < idle_ns / steps, 'advice_many_gaps', 'advice_few_gaps')
      WHEN launch_stage = 'operator' THEN 'advice_host_operators'
      WHEN launch_stage = 'python' THEN if(call_ns >= getvariable('_chief_call_share') * stage_ns, 'advice_host_python', 'advice_host_unnamed_python')
      WHEN launch_stage = 'queued' THEN 'advice_host_queue'
      ELSE 'advice_host_launching'
    END AS message_key,
    json_object(
      'idle', round(avg(all_idle_ns / steps) OVER ()), 'stage_share', round(stage_ns / all_idle_ns, 3), 'call', coalesce(waits.subject, '-'),
      'gaps', ceil(avg(gaps / steps) OVER ())::BIGINT, 'usual', usual_ns, 'longest', longest_ns, 'options', options
    ) AS message_args,
    if(options IS NULL, NULL, 'evidence_profiler') AS evidence_key,
    CASE
      WHEN message_key = 'advice_few_gaps' THEN 'fix_silent'
      WHEN launch_stage = 'unknown' THEN 'fix_unseen_host'
      WHEN launch_stage = 'queued' THEN 'fix_late_queue'
      WHEN (SELECT uses_graph FROM run_facts) THEN 'fix_outside_graph'
      WHEN launch_stage = 'launching' THEN 'fix_fewer_operators'
      ELSE 'fix_eager_operators'
    END AS action_key
  FROM waits
  WHERE idle_ns > 0
)

-- The hosts that were recorded speak for those that were not.
SELECT
  rank, subject::VARCHAR AS subject, budget, saved_ns::BIGINT AS saved_ns, activities::VARCHAR[] AS activities,
  least_share::DOUBLE AS least_share, evidence_key::VARCHAR AS evidence_key,
  if(is_unseen, coalesce(avg(total_ns) FILTER (NOT is_unseen) OVER ()::BIGINT, total_ns), total_ns)::BIGINT AS total_ns,
  first_value(source) OVER best::VARCHAR AS source,
  first_value(message_key) OVER best AS message_key,
  first_value(message_args) OVER best AS message_args,
  first_value(action_key) OVER best::VARCHAR AS action_key
FROM claimed
WINDOW best AS (ORDER BY is_unseen, saved_ns DESC, rank)
