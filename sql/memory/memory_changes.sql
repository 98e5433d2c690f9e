-- Each pool's peak and final use in two runs or steps. A rank's processes and devices are added.
-- Scope: pair
WITH pools AS (
  SELECT side, new_rank AS rank, pool, sum(peak_bytes) AS peak, sum(reserved_bytes) AS reserved, sum(end_bytes) AS at_end
  FROM _side_pools GROUP BY ALL
)

SELECT
  rank::BIGINT AS rank,  -- Rank in the new run.
  pool::VARCHAR AS pool,  -- The pool, as in `memory_levels`.
  old.peak::BIGINT AS base_peak_bytes,  -- The most in use in the base; NULL if it lacks the pool.
  now.peak::BIGINT AS new_peak_bytes,  -- In the new run.
  (now.peak - old.peak)::BIGINT AS peak_change_bytes,  -- New less base.
  old.reserved::BIGINT AS base_reserved_bytes,  -- The most reserved in the base.
  now.reserved::BIGINT AS new_reserved_bytes,  -- In the new run.
  old.at_end::BIGINT AS base_end_bytes,  -- In use at the end of the base.
  now.at_end::BIGINT AS new_end_bytes,  -- Of the new run.
  (now.at_end - old.at_end)::BIGINT AS end_change_bytes  -- New less base.
FROM (FROM pools WHERE side = 'base') AS old
FULL JOIN (FROM pools WHERE side = 'new') AS now USING (rank, pool)
ORDER BY abs(now.peak - old.peak) DESC NULLS LAST, 1, 2
