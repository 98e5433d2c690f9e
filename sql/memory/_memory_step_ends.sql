-- Where each whole step ends, on the scale of `memory_levels.position`.
-- Scope: rank
-- Needs: memory_levels
WITH ends AS (
  SELECT rank, process, step, position AS ended_at FROM memory_events WHERE ends_step
  UNION ALL
  SELECT rank, NULL, step, end_ns FROM _memory_step_spans
)

SELECT
  rank,
  process::BIGINT AS process,  -- Process id; NULL in a profile.
  step,
  ended_at::BIGINT AS ended_at,
  row_number() OVER (PARTITION BY rank, process ORDER BY step, ended_at)::BIGINT AS turn
FROM ends
