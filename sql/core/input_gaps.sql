-- Each sign that part of the run's input is missing. With any row here, nothing says that all is well and no gate passes.
--
-- A kind of file that every rank lacks was not captured or not copied, and the analyses that need it say so. One that
-- only some ranks lack is a gap, but for a trace: people keep those of a few ranks, and the others are judged by their kernels.
WITH lacking AS (
  FROM read_problems
  WHERE message_key IN (
    'missing_kernels', 'missing_traffic', 'missing_links', 'missing_profiler_info', 'no_kernels',
    'no_gpu_kernels', 'kernels_from', 'capture_unfinished'
  )
  QUALIFY count(DISTINCT rank) OVER (PARTITION BY message_key) < (SELECT count(*) FROM ranks)
),

of_files AS (
  SELECT rank, path, severity, message_key, message_args FROM read_problems
  WHERE severity = 'error' OR message_key IN ('miscounted_tasks', 'probe_step_empty', 'raw_log_short')
  UNION ALL
  SELECT rank, path, severity, message_key, message_args FROM lacking
  UNION ALL
  SELECT NULL, path, severity, message_key, message_args FROM _search_problems WHERE severity = 'error'
),

-- The host marked these steps and other ranks ran them, but this rank's kernels end before them.
unrecorded AS (
  SELECT rank, list(step ORDER BY step) AS steps
  FROM steps
  JOIN (SELECT rank, max(step) AS last_step FROM step_times GROUP BY rank) USING (rank)
  WHERE step > last_step AND step IN (SELECT step FROM step_times WHERE computing_ns > 0)
  GROUP BY rank
),

gaps AS (
  -- An msProbe dump has a folder for each step.
  SELECT *, nullif(regexp_extract_all(lower(path), '(?:^|/)step(\d{1,9})/(?:rank|proc|pid)', 1)::BIGINT[], []) AS steps FROM of_files
  UNION ALL BY NAME
  SELECT
    rank, 'error' AS severity, nullif(list(step ORDER BY step), [NULL]) AS steps, 'kernels_fall_short' AS message_key,
    json_object('measured', sum(measured_ns)::BIGINT, 'reported', sum(reported_ns)::BIGINT)::VARCHAR AS message_args
  FROM _short_steps
  GROUP BY rank
  UNION ALL BY NAME
  SELECT rank, 'warning' AS severity, steps, 'steps_without_kernels' AS message_key, json_object('steps', steps)::VARCHAR AS message_args
  FROM unrecorded
  UNION ALL BY NAME
  SELECT rank, message_key, message_args, 'warning' AS severity
  FROM _miscounts
  LEFT JOIN (SELECT rank, sum(calls) AS kernels FROM operator_steps GROUP BY rank) USING (rank)
  -- Kernels that are all there, under other types, are not missing.
  WHERE message_key != 'miscounted_kernels' OR (message_args ->> 'reported')::BIGINT NOT BETWEEN (message_args ->> 'read')::BIGINT AND kernels
  UNION ALL BY NAME
  SELECT rank, steps, message_key, message_args, 'warning' AS severity FROM _dump_shortfalls
)

SELECT
  rank,  -- NULL for what concerns the whole run.
  steps::BIGINT[] AS steps,  -- The steps that it is known to concern; NULL if it may be any.
  path::VARCHAR AS path,  -- File or folder, relative to the job's folder; NULL where the tables themselves show the gap.
  severity::VARCHAR AS severity,  -- error where input is damaged, which gives exit status 3; warning where it is only absent.
  message_key,
  message_args,
  render(message_key, message_args) AS message
FROM gaps
ORDER BY severity, path IS NULL, rank NULLS FIRST, path, message
