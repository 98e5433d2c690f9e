-- The tasks of other streams that each task waits for. Few dumps record that, so most of it is inferred.
-- Scope: rank
-- Needs: _tasks
--
-- `basis` is recorded; inferred where the times or the order of launches leave no choice; likely for the best guess at
-- who needs a hidden collective; and possible for the earliest that could. The last two give a prediction its bounds.
WITH tasks AS MATERIALIZED (
  SELECT
    rank, task, step, kind = 'meeting' AS is_meeting, if(is_meeting, name, NULL) AS name, stream, connection_id, lane, is_main, start_ns, end_ns, first_ns,
    issued_ns, released_ns, row_number() OVER in_turn AS turn, lag(is_main) OVER in_turn AND lead(is_main) OVER in_turn AS is_amid_main,
    lag(end_ns) OVER in_lane AS lane_free_ns,
    lead(start_ns) OVER in_lane AS next_start_ns,
    start_ns - coalesce(greatest(lane_free_ns, released_ns), first_ns) > getvariable('_stream_latency_ns') AS is_late
  FROM _tasks
  WHERE NOT is_whole_step AND rank IN (SELECT DISTINCT rank FROM _tasks WHERE NOT is_main)
  WINDOW in_lane AS (PARTITION BY rank, lane ORDER BY task), in_turn AS (ORDER BY rank, coalesce(issued_ns, start_ns), task)
),

-- An ASOF join sorts whole rows, so these have few columns. The nearest in turn to another stream's task borders on one.
main_tasks AS NOT MATERIALIZED (SELECT rank, task, stream, start_ns, end_ns, issued_ns FROM tasks WHERE is_main),
bordering_tasks AS MATERIALIZED (SELECT rank, task, turn, start_ns, end_ns, issued_ns FROM tasks WHERE is_main AND is_amid_main IS NOT true),
late_tasks AS MATERIALIZED (FROM tasks WHERE is_late),
ends AS NOT MATERIALIZED (SELECT rank, task, start_ns, end_ns, issued_ns, is_meeting, is_main FROM tasks),
side_ends AS MATERIALIZED (FROM ends WHERE NOT is_main),
side_meetings AS MATERIALIZED (FROM tasks WHERE is_meeting AND NOT is_main),

recorded AS (
  SELECT waits.rank, awaited.task AS source, waiting.task
  FROM (FROM stream_waits WHERE kind = 'Stream Wait Event') AS waits
  ASOF JOIN tasks AS awaited
    ON awaited.rank = waits.rank AND awaited.stream = waited_stream AND awaited.connection_id < waited_connection_id
  ASOF JOIN tasks AS waiting
    ON waiting.rank = waits.rank AND waiting.stream = waits.stream AND waiting.connection_id > waits.connection_id
  WHERE awaited.end_ns <= waiting.start_ns + getvariable('_early_start_ns')
),

-- A collective needs the last kernel launched before it. Where the times refute that, or the order of launches is not
-- known, it needs the last that had ended; but in the middle of a queue it starts whenever the one before it ends.
producers AS (
  SELECT
    meetings.rank, meetings.task,
    CASE
      WHEN launched.end_ns <= meetings.start_ns + getvariable('_same_instant_ns') AND meetings.issued_ns > launched.issued_ns THEN launched.task
      WHEN greatest(meetings.start_ns - meetings.lane_free_ns, meetings.next_start_ns - meetings.end_ns) > getvariable('_same_instant_ns')
        OR meetings.lane_free_ns IS NULL OR meetings.next_start_ns IS NULL OR is_p2p(meetings.name)
        THEN if(meetings.issued_ns IS NULL OR ended.issued_ns <= meetings.issued_ns, ended.task, NULL)
    END AS source
  FROM side_meetings AS meetings
  ASOF LEFT JOIN bordering_tasks AS launched ON launched.rank = meetings.rank AND launched.turn < meetings.turn
  ASOF LEFT JOIN main_tasks AS ended ON ended.rank = meetings.rank AND ended.end_ns <= meetings.start_ns
),

-- A task that starts late waits for the other stream's task that ended then. A collective that ended earlier in the
-- gap counts too: the host may have waited for it. On a GPU, a kernel that waits for room starts before that ends.
blocker_candidates AS (
  SELECT late, blocker
  FROM (FROM late_tasks WHERE is_main) AS late
  ASOF JOIN side_ends AS blocker ON blocker.rank = late.rank AND blocker.end_ns <= late.start_ns
  UNION ALL
  SELECT late, blocker
  FROM late_tasks AS late
  ASOF JOIN side_ends AS blocker ON blocker.rank = late.rank AND blocker.end_ns > late.start_ns
  JOIN rank_facts ON rank_facts.rank = late.rank
  WHERE blocker.end_ns - late.start_ns <= if(platform = 'gpu', getvariable('_early_start_ns'), getvariable('_same_instant_ns'))
    AND late.start_ns - greatest(blocker.start_ns, late.lane_free_ns, late.released_ns) > 2 * (blocker.end_ns - late.start_ns)
  UNION ALL
  SELECT late, blocker
  FROM (FROM late_tasks WHERE NOT is_main) AS late
  ASOF JOIN ends AS blocker ON blocker.rank = late.rank AND blocker.end_ns <= late.start_ns
),

blockers AS (
  SELECT late.rank, blocker.task AS source, late.task
  FROM blocker_candidates
  WHERE blocker.task < late.task AND blocker.end_ns > coalesce(greatest(late.lane_free_ns, late.released_ns), late.first_ns)
    AND ((blocker.issued_ns > late.issued_ns) IS NOT true OR late.start_ns - blocker.end_ns <= getvariable('_same_instant_ns'))
    AND (blocker.is_meeting OR late.issued_ns IS NULL OR late.start_ns - blocker.end_ns <= getvariable('_early_start_ns'))
),

-- A kind of collective blocks its rank if no kernel launched after one ever ran beside it.
successors AS MATERIALIZED (
  SELECT
    meetings.*, launched.task AS launched_next, greatest(launched.task, started.task) AS earliest,
    bool_and(coalesce(launched.start_ns >= meetings.end_ns - getvariable('_same_instant_ns'), true))
      OVER (PARTITION BY meetings.rank, meetings.lane, meetings.name) AS is_blocking,
    lead(meetings.turn) OVER in_step AS next_turn,
    regexp_matches(meetings.name, '(?i)reduce') AND lead(meetings.name) OVER in_step = meetings.name AS is_bucket
  FROM side_meetings AS meetings
  ASOF JOIN bordering_tasks AS launched ON launched.rank = meetings.rank AND launched.turn > meetings.turn
  ASOF JOIN main_tasks AS started ON started.rank = meetings.rank AND started.start_ns >= meetings.end_ns - getvariable('_same_instant_ns')
  WINDOW in_step AS (PARTITION BY meetings.rank, meetings.lane, meetings.step ORDER BY meetings.task)
),

-- Blocking collectives of different groups follow each other with no kernel between.
chains AS (
  SELECT rank, source, task
  FROM (
    SELECT rank, task, start_ns, lag(task) OVER run AS source, lag(end_ns) OVER run AS source_end_ns
    FROM successors
    WHERE is_blocking
    WINDOW run AS (PARTITION BY rank, launched_next ORDER BY turn)
  )
  WHERE source_end_ns <= start_ns
),

event_waits AS (
  SELECT events.rank, events.start_ns + events.duration_ns AS end_ns, main_tasks.task
  FROM (FROM device_tasks WHERE name = 'EVENT_WAIT') AS events
  ASOF JOIN main_tasks ON main_tasks.rank = events.rank AND main_tasks.stream = events.stream AND main_tasks.start_ns >= events.start_ns
),

-- A hidden collective is needed at the next wait for an event. Where those were not recorded, it is needed by the last
-- kernel launched before its stream's next collective, and the step's last one at once. Buckets of gradients are needed
-- only when the last is.
consumers AS (
  SELECT
    hidden.rank, hidden.task AS source, earliest,
    if(is_bucket AND event_waits.task IS NULL, NULL, greatest(earliest, coalesce(event_waits.task, before_next.task))) AS likeliest
  FROM (SELECT * REPLACE (coalesce(next_turn, turn) AS next_turn) FROM successors WHERE NOT is_blocking) AS hidden
  ASOF LEFT JOIN event_waits ON event_waits.rank = hidden.rank AND event_waits.end_ns >= hidden.end_ns
  ASOF LEFT JOIN bordering_tasks AS before_next ON before_next.rank = hidden.rank AND before_next.turn < hidden.next_turn
  WHERE hidden.rank NOT IN (SELECT rank FROM recorded)
),

waits(rank, source, task, doubt) AS (
  SELECT rank, source, task, 1 FROM recorded
  UNION ALL SELECT rank, source, task, 2 FROM producers WHERE source IS NOT NULL
  UNION ALL SELECT rank, source, task, 2 FROM blockers
  UNION ALL SELECT rank, source, task, 2 FROM chains
  UNION ALL SELECT rank, task, launched_next, 2 FROM successors WHERE is_blocking
  UNION ALL SELECT rank, source, likeliest, 3 FROM consumers WHERE likeliest IS NOT NULL
  UNION ALL SELECT rank, source, earliest, 4 FROM consumers
  UNION ALL SELECT rank, task - 1, task, 2 FROM _tasks WHERE is_whole_step AND task > 1
)

SELECT
  rank,
  source::BIGINT AS source,  -- The task that is waited for.
  task::BIGINT AS task,
  ['recorded', 'inferred', 'likely', 'possible'][min(doubt)]::VARCHAR AS basis
FROM waits
GROUP BY rank, source, task
