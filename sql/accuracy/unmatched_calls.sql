-- Calls that only one of two msProbe dumps has.
-- Scope: pair
SELECT
  if(name IS NULL, 'base', 'new')::VARCHAR AS side,  -- base or new.
  coalesce(rank, base_rank)::BIGINT AS rank,
  coalesce(step, base_step)::BIGINT AS step,  -- Training step.
  coalesce(name, base_name)::VARCHAR AS name  -- The call.
FROM _matched_calls AS calls
WHERE calls.name IS NULL OR base_name IS NULL
ORDER BY 3, 2, 1, coalesce(position, base_position)
