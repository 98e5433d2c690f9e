-- Each device's time, cut into stretches in which nothing starts or ends. They do not overlap, so they are safe to sum.
-- Scope: rank
-- Needs: kernels
-- Audit: positive: duration_ns > 0
--
-- A sweep: each kernel adds 1 at its start and takes it away at its end, and a running sum says what is running.
WITH edges AS (
  SELECT
    rank,
    unnest([start_ns, start_ns + duration_ns]) AS time_ns,
    unnest([1, -1]) AS change,
    is_communication
  FROM kernels
  UNION ALL
  SELECT rank, unnest([start_ns, end_ns]), 0, false FROM _step_windows
),

stretches AS (
  SELECT
    rank,
    time_ns AS start_ns,
    lead(time_ns) OVER sweep - time_ns AS duration_ns,
    sum(if(is_communication, 0, change)) OVER sweep > 0 AS is_computing,
    sum(if(is_communication, change, 0)) OVER sweep > 0 AS is_communicating
  FROM edges
  WINDOW sweep AS (PARTITION BY rank ORDER BY time_ns ROWS UNBOUNDED PRECEDING)
),

placed AS (
  SELECT
    stretches.*,
    step,
    is_computing OR is_communicating AS is_busy,
    coalesce(stretches.start_ns < end_ns, false) AS is_in_window,
    stretches.start_ns < first_ns AS is_before_first
  FROM stretches
  ASOF LEFT JOIN (FROM _step_windows WHERE end_ns > start_ns) AS windows
    ON windows.rank = stretches.rank AND windows.start_ns <= stretches.start_ns
  WHERE duration_ns > 0
)

SELECT
  rank,
  if(is_in_window AND NOT (is_busy AND is_before_first), step, NULL) AS step,
  start_ns,
  duration_ns,
  CASE
    WHEN is_computing AND is_communicating THEN 'overlapped'
    WHEN is_computing THEN 'computing'
    WHEN is_communicating THEN 'communicating'
    WHEN is_before_first THEN 'preparing'
    ELSE 'free'
  END::VARCHAR AS state  -- computing, communicating, overlapped (both), preparing (idle before a step's first kernel) or free.
FROM placed
WHERE is_in_window OR is_busy
