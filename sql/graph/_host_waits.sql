-- The spans in which a host waited for a task of its device, and when it went on.
-- Scope: rank
-- Grain: rank, span
-- Needs: _host_spans
--
-- A synchronisation or a blocking copy is recorded. Two kinds of wait are not, and would pass for work: a launch into a
-- full queue, and a synchronisation that no call names, as at level 0. That one is known by a long span that ends just
-- after a stream has run dry.
WITH endings AS (
  SELECT rank, end_ns, task, next_handed_ns, row_number() OVER by_end AS ended
  FROM (
    SELECT rank, task, end_ns, lead(handed_ns) OVER (PARTITION BY rank, lane ORDER BY task) AS next_handed_ns
    FROM _tasks WHERE issued_ns IS NOT NULL
  )
  WINDOW by_end AS (PARTITION BY rank ORDER BY end_ns, task)
  QUALIFY lead(end_ns) OVER by_end IS DISTINCT FROM end_ns
),

usual_spans AS (
  SELECT rank, is_queue, quantile_disc(end_ns - start_ns, 0.5) AS usual_ns FROM _host_spans GROUP BY ALL
),

blocking_copies AS (
  SELECT rank, is_queued AS is_queue, blocked_until_ns AS end_ns, max({'end_ns': _tasks.end_ns, 'task': task}) AS copy
  FROM _tasks WHERE blocked_until_ns IS NOT NULL GROUP BY rank, is_queued, blocked_until_ns
),

-- Only these can hold a wait worth the name.
candidates AS MATERIALIZED (
  FROM _host_spans JOIN usual_spans USING (rank, is_queue) LEFT JOIN blocking_copies USING (rank, is_queue, end_ns)
  WHERE ends_synchronisation OR copy IS NOT NULL
    OR (activity IN ('other', 'launching') AND end_ns - start_ns > getvariable('_long_span_factor') * usual_ns)
),

-- What was launched since the candidate before. A task and its end are one number, as a maximum of structs is slow.
recent_launches AS (
  SELECT spans.rank, spans.is_queue, start_ns, max(launches.end_ns * (1::HUGEINT << 32) + task) AS ending, count(*) AS tasks
  FROM (
    SELECT rank, false AS is_queue, handed_ns AS time_ns, task, end_ns FROM _tasks WHERE issued_ns IS NOT NULL
    UNION ALL
    SELECT rank, true, released_ns, task, end_ns FROM _tasks WHERE issued_ns IS NOT NULL AND is_queued
  ) AS launches
  ASOF JOIN (SELECT DISTINCT rank, is_queue, start_ns FROM candidates) AS spans
    ON spans.rank = launches.rank AND spans.is_queue = launches.is_queue AND start_ns >= time_ns
  GROUP BY ALL
),

backlogs AS (
  SELECT
    rank, is_queue, start_ns AS time_ns, sum(tasks) OVER so_far AS launched, max(ending) OVER so_far AS last_ending,
    {'end_ns': (last_ending >> 32)::BIGINT, 'task': (last_ending % (1::BIGINT << 32))::BIGINT} AS last_task
  FROM recent_launches
  WINDOW so_far AS (PARTITION BY rank, is_queue ORDER BY start_ns ROWS UNBOUNDED PRECEDING)
),

circumstances AS (
  SELECT
    candidates.*, last_task, launched - coalesce(ended, 0) AS depth, {'end_ns': endings.end_ns, 'task': endings.task} AS last_ended,
    coalesce(next_handed_ns >= candidates.end_ns, true) AS is_stream_dry,
    endings.end_ns - candidates.start_ns AS before_dry_ns, candidates.end_ns - endings.end_ns AS after_dry_ns
  FROM candidates
  ASOF JOIN backlogs ON backlogs.rank = candidates.rank AND backlogs.is_queue = candidates.is_queue AND time_ns <= start_ns
  ASOF LEFT JOIN endings ON endings.rank = candidates.rank
    AND endings.end_ns <= candidates.end_ns + getvariable('_stream_latency_ns')
),

waits AS (
  SELECT
    *,
    CASE
      WHEN copy IS NOT NULL THEN copy
      WHEN ends_synchronisation THEN if(last_task.end_ns <= end_ns + getvariable('_same_instant_ns'), last_task, last_ended)
      WHEN depth >= getvariable('_full_queue_tasks') AND last_ended.end_ns > start_ns THEN last_ended
      WHEN NOT is_queue AND is_stream_dry AND before_dry_ns > greatest(getvariable('_least_unnamed_wait_ns'), after_dry_ns)
        -- Where the runtime's calls were recorded, its synchronisations were too, and only an exact fit overrules that.
        AND after_dry_ns <= getvariable('_same_instant_ns')
          + if(rank IN (SELECT rank FROM _call_totals WHERE kind = 'api'), 0, getvariable('_long_span_factor') * usual_ns)
        THEN last_ended
    END AS awaited
  FROM circumstances
)

SELECT
  rank,
  span,
  awaited.task::BIGINT AS task,
  least(greatest(start_ns, awaited.end_ns), end_ns)::BIGINT AS resumed_ns,
  (ends_synchronisation OR copy IS NOT NULL)::BOOLEAN AS is_recorded
FROM waits
WHERE awaited.task IS NOT NULL AND (ends_synchronisation OR copy IS NOT NULL OR awaited.end_ns <= last_task.end_ns)
