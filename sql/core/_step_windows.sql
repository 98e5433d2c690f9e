-- The stretch of device time that each step owns.
-- Scope: rank
-- Grain: rank, step
-- Needs: kernels
--
-- Consecutive steps meet, so that no stall falls between them and no time is counted twice.
WITH spans AS (
  SELECT rank, step, min(start_ns) AS first_ns, max(start_ns + duration_ns) AS last_ns
  FROM kernels
  GROUP BY rank, step
  -- Kernels without a step form a window only where no kernel has one.
  QUALIFY step IS NOT NULL OR count(*) OVER (PARTITION BY rank) = 1
),

clipped AS (
  SELECT *, least(last_ns, lead(first_ns) OVER (PARTITION BY rank ORDER BY first_ns, step)) AS end_ns
  FROM spans
),

host_starts AS (
  SELECT rank, step, min(start_ns) AS host_ns FROM steps GROUP BY ALL
  UNION ALL
  SELECT rank, NULL, min(first_ns) FROM _call_totals WHERE kind = 'operator' GROUP BY rank
),

reported AS (
  SELECT rank, step, min(preparing_ns) AS preparing_ns FROM reported_steps GROUP BY ALL
),

-- Kernels of no step that come first were launched before the capture began. The device was busy with them,
-- so its first step begins with its first kernel, or where they end if a pause follows them.
leftovers AS (
  SELECT rank, max(start_ns + duration_ns) AS leftover_ns
  FROM kernels
  JOIN (SELECT rank, min(first_ns) AS first_ns FROM spans GROUP BY rank) USING (rank)
  WHERE step IS NULL AND start_ns < first_ns
  GROUP BY rank
),

begun AS (
  SELECT
    clipped.*,
    CASE
      WHEN lag(clipped.step) OVER in_time = clipped.step - 1 THEN lag(end_ns) OVER in_time
      WHEN leftover_ns > coalesce(host_ns, first_ns - preparing_ns) AND row_number() OVER in_time = 1
        THEN if(first_ns - leftover_ns > getvariable('_first_pause_share') * (end_ns - first_ns), leftover_ns, first_ns)
      ELSE greatest(coalesce(host_ns, first_ns - preparing_ns), lag(end_ns) OVER in_time)
    END AS begin_ns
  FROM clipped
  LEFT JOIN host_starts ON host_starts.rank = clipped.rank AND host_starts.step IS NOT DISTINCT FROM clipped.step
  LEFT JOIN reported ON reported.rank = clipped.rank AND reported.step IS NOT DISTINCT FROM clipped.step
  LEFT JOIN leftovers ON leftovers.rank = clipped.rank
  WINDOW in_time AS (PARTITION BY clipped.rank ORDER BY first_ns, clipped.step)
)

SELECT
  rank,
  step,
  least(begin_ns, first_ns)::BIGINT AS start_ns,
  first_ns::BIGINT AS first_ns,
  end_ns,
  (begin_ns IS NOT NULL)::BOOLEAN AS is_start_known
FROM begun
