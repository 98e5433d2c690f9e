-- Each device's time, cut into stretches in which nothing starts or ends. They do not overlap, so they are safe to sum.
-- Scope: rank
-- Needs: kernels
-- Audit: positive: duration_ns > 0
--
-- A sweep: each kernel adds to a running sum at its start and takes that away at its end. Computing counts in the low
-- bits and communication in the high ones, since one sum costs half of what two do.
WITH work AS MATERIALIZED (
  SELECT rank, start_ns, duration_ns, if(is_communication, 1 << 20, 1) AS change FROM kernels
),

edges AS (
  SELECT rank, start_ns AS time_ns, change FROM work
  UNION ALL SELECT rank, start_ns + duration_ns, -change FROM work
  UNION ALL SELECT rank, start_ns, 0 FROM _step_windows
  UNION ALL SELECT rank, end_ns, 0 FROM _step_windows
),

swept AS (
  SELECT rank, time_ns, lead(time_ns) OVER sweep AS next_ns, (sum(change) OVER sweep)::BIGINT AS running
  FROM edges
  WINDOW sweep AS (PARTITION BY rank ORDER BY time_ns ROWS UNBOUNDED PRECEDING)
),

stretches AS (
  SELECT
    rank, time_ns AS start_ns, next_ns - time_ns AS duration_ns,
    running % (1 << 20) > 0 AS is_computing, running >= 1 << 20 AS is_communicating
  FROM swept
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
