-- Where each step's time went on each rank. On a rank with steps, a NULL step holds kernels that no step claims.
-- Scope: rank
-- Grain: rank, step
-- Audit: parts_add_up: step_ns = coalesce(preparing_ns, 0) + computing_ns + exposed_communication_ns + free_ns
-- Audit: fits_window: step_ns <= end_ns - start_ns
-- Audit: not_negative: least(preparing_ns, computing_ns, overlapped_ns, exposed_communication_ns, free_ns) >= 0
WITH measured AS (
  SELECT
    rank,
    step,
    sum(duration_ns) AS step_ns,
    sum(if(state = 'preparing', duration_ns, 0)) AS preparing_ns,
    sum(if(state IN ('computing', 'overlapped'), duration_ns, 0)) AS computing_ns,
    sum(if(state = 'overlapped', duration_ns, 0)) AS overlapped_ns,
    sum(if(state = 'communicating', duration_ns, 0)) AS exposed_communication_ns,
    sum(if(state = 'free', duration_ns, 0)) AS free_ns
  FROM activity
  GROUP BY ALL
),

reported AS (
  SELECT
    * REPLACE (
      -- After the first step, the profiler's figure includes the device still working on the step before.
      if(step IS NOT DISTINCT FROM min(step) OVER (PARTITION BY rank), greatest(preparing_ns, 0 * preparing_ns), NULL)
        AS preparing_ns
    )
  FROM reported_steps
  QUALIFY row_number() OVER (PARTITION BY rank, step ORDER BY device) = 1 AND (
    rank NOT IN (SELECT rank FROM _step_windows)
    OR EXISTS (FROM _short_steps AS short WHERE short.rank = reported_steps.rank AND short.step IS NOT DISTINCT FROM reported_steps.step)
  )
),

both_sources AS (
  SELECT measured.* REPLACE (if(is_start_known, preparing_ns, NULL) AS preparing_ns), start_ns, end_ns, 'kernels' AS source
  FROM measured
  ANTI JOIN reported ON reported.rank = measured.rank AND reported.step IS NOT DISTINCT FROM measured.step
  LEFT JOIN _step_windows AS windows ON windows.rank = measured.rank AND windows.step IS NOT DISTINCT FROM measured.step
  UNION ALL BY NAME
  SELECT
    rank, step, preparing_ns, computing_ns, overlapped_ns, exposed_communication_ns, free_ns, 'summary' AS source,
    coalesce(preparing_ns, 0) + computing_ns + exposed_communication_ns + free_ns AS step_ns
  FROM reported
)

SELECT
  rank,
  step,
  step_ns::BIGINT AS step_ns,  -- The whole step on the device: preparing + computing + exposed communication + free.
  preparing_ns::BIGINT AS preparing_ns,  -- Idle before the first kernel, since the step before ended or the host began this one.
  computing_ns::BIGINT AS computing_ns,  -- Some compute kernel ran.
  (overlapped_ns + exposed_communication_ns)::BIGINT AS communication_ns,  -- Some operator communicated, or waited to.
  overlapped_ns::BIGINT AS overlapped_ns,  -- Both at once.
  exposed_communication_ns::BIGINT AS exposed_communication_ns,  -- Communication that no computing hid.
  free_ns::BIGINT AS free_ns,  -- Idle between the first kernel and the last.
  start_ns,
  end_ns,
  source::VARCHAR AS source  -- kernels; or summary, the dump's own figures, where kernels are missing.
FROM both_sources
ORDER BY rank, step
