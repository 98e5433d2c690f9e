-- Everything that was skipped, repaired or assumed, while reading or by the models.
WITH everything AS (
  SELECT rank, path, severity, message_key, message_args, message FROM read_problems
  UNION ALL BY NAME
  SELECT path, severity, message_key, message_args, message FROM _run_problems
  UNION ALL BY NAME
  SELECT rank, 'warning' AS severity, message_key, message_args, render(message_key, message_args) AS message
  FROM noticed_problems
  ANTI JOIN input_gaps USING (rank, message_key)
  UNION ALL BY NAME
  SELECT rank, severity, message_key, message_args, message FROM input_gaps WHERE path IS NULL AND rank IS NOT NULL
)

SELECT
  rank,  -- NULL for what concerns the whole run.
  path,  -- File or folder, relative to the job's folder.
  severity,
  message_key,
  message_args,
  message
FROM everything
ORDER BY severity, rank NULLS FIRST, path, message
