-- What each rank recorded beside its kernels, as keys of the messages that ask for it.
-- Scope: rank
WITH seen(rank, need) AS (
  SELECT DISTINCT rank, if(kind = 'gc', 'need_gc', 'need_framework') FROM _call_totals WHERE kind IN ('gc', 'operator')
  UNION ALL SELECT DISTINCT rank, 'capture_host_calls' FROM _call_totals WHERE kind = 'api' AND coalesce(level NOT IN ('node', 'communication'), true)
  UNION ALL SELECT DISTINCT rank, 'need_tasks' FROM link_transfers
  UNION ALL SELECT DISTINCT rank, 'capture_links' FROM _transfers WHERE gb_per_s IS NOT NULL
  UNION ALL SELECT DISTINCT rank, 'need_environment' FROM metadata WHERE starts_with(key, 'ENV_VARIABLES.')
  UNION ALL SELECT rank, 'need_gc' FROM metadata WHERE ends_with(key, 'gc_detect_threshold') AND TRY_CAST(value AS DOUBLE) >= 0
)

SELECT rank, list(DISTINCT need ORDER BY need)::VARCHAR[] AS seen FROM seen GROUP BY rank
