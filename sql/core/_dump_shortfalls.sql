-- What accuracy and memory dumps show to be missing, though all their files could be read.
-- Needs: probe_calls or training_statistics or memory_events
WITH recorded AS (
  SELECT DISTINCT rank, step FROM probe_calls UNION SELECT DISTINCT rank, step FROM training_statistics
),

absent AS (
  SELECT rank, list(step ORDER BY step) AS steps
  FROM (FROM (SELECT DISTINCT rank FROM recorded), (SELECT DISTINCT step FROM recorded))
  ANTI JOIN recorded USING (rank, step)
  GROUP BY rank
),

-- The monitor writes the same tensors at every step, so a file that was cut at the end of a row ends in a short step.
short AS (
  SELECT rank, list(DISTINCT step ORDER BY step) AS steps
  FROM (
    SELECT rank, step
    FROM (SELECT rank, kind, step, count(DISTINCT (name, micro_step, virtual_stage)) AS tensors FROM training_statistics GROUP BY ALL)
    WINDOW own AS (PARTITION BY rank, kind)
    QUALIFY step = max(step) OVER own AND tensors < min(tensors) OVER (own ORDER BY step ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
    UNION ALL
    SELECT rank, last_step + 1
    FROM (SELECT rank, kind, max(step) AS last_step FROM training_statistics GROUP BY ALL)
    QUALIFY last_step < max(last_step) OVER (PARTITION BY kind) AND rank NOT IN (SELECT rank FROM absent)
  )
  GROUP BY rank
),

-- Where the order of events had to be guessed, a pool's count cannot check them.
miscounted AS (
  SELECT rank, message_args FROM _memory_problems
  WHERE message_key = 'memory_used_disagrees' AND rank NOT IN (SELECT rank FROM read_problems WHERE message_key = 'memory_ids_repeat')
),

shortfalls(rank, steps, message_key, message_args) AS (
  SELECT rank, steps, 'steps_absent', json_object('steps', steps) FROM absent
  UNION ALL SELECT rank, steps, 'steps_short', json_object('steps', steps) FROM short
  UNION ALL SELECT rank, NULL, 'memory_used_disagrees', message_args FROM miscounted
)

SELECT rank, steps::BIGINT[] AS steps, message_key, message_args FROM shortfalls
