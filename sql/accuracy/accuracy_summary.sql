-- The verdict on two msProbe dumps, and how much of them could be compared.
-- Scope: pair
WITH tensors AS (
  SELECT
    count(scaled_error) AS tensors,
    count(*) FILTER (differs) AS differing,
    count(*) FILTER (scaled_error IS NOT NULL AND cosine IS NULL AND has_same_checksum IS NULL) AS by_statistics,
    max(scaled_error) AS largest_error,
    first(tensor ORDER BY step, position, rank, role = 'output', slot) FILTER (differs) AS first_differing,
    first(tensor ORDER BY step, position, rank, role = 'output', slot)
      FILTER (scaled_error > 0 OR (scaled_error = 0 AND NOT has_same_checksum)) AS first_unequal
  FROM tensor_differences
),

calls AS (
  SELECT count(*) FILTER (name IS NULL) AS only_base, count(*) FILTER (base_name IS NULL) AS only_new FROM _matched_calls
)

SELECT
  CASE
    WHEN tensors = 0 THEN 'cannot_tell'
    WHEN EXISTS (FROM first_divergence) THEN 'diverged'
    WHEN EXISTS (FROM comparison_gaps) THEN 'cannot_tell'
    WHEN differing > 0 THEN 'drifted'
    WHEN first_unequal IS NOT NULL THEN 'rounding'
    ELSE 'equal'
  END::VARCHAR AS verdict,  -- equal, rounding, drifted (past the tolerance, but at no one call), diverged, or cannot_tell if part was not compared.
  tensors::BIGINT AS tensors,  -- Tensors compared.
  differing::BIGINT AS differing,  -- Those that differ by more than rounding.
  by_statistics::BIGINT AS by_statistics,  -- Those compared by their statistics alone, which cannot show a permutation.
  largest_error::DOUBLE AS largest_error,  -- The largest scaled error.
  first_differing::VARCHAR AS first_differing,  -- The first tensor past its tolerance.
  first_unequal::VARCHAR AS first_unequal,  -- The first that differs at all.
  only_base::BIGINT AS calls_only_in_base,  -- Calls without a counterpart, which were not compared.
  only_new::BIGINT AS calls_only_in_new  -- The same for the new run.
FROM tensors, calls
