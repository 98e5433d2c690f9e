-- Each device's time, cut into stretches in which nothing starts or ends. They do not overlap, so they are safe to sum.
-- Scope: rank
-- Needs: kernels
-- Audit: positive: duration_ns > 0
--
-- A sweep: each kernel adds to a running sum at its start and takes that away at its end. Computing counts in the low
-- bits, communication in the middle ones and step windows in the high ones, since one sum costs half of what two do.
-- It runs through all ranks in one sorted stream, which is twice as fast as a partitioned window; each rank ends idle.
WITH work AS MATERIALIZED (
  SELECT rank, start_ns, duration_ns, if(is_communication, 1 << 20, 1) AS change FROM kernels
),

windows AS MATERIALIZED (
  SELECT *, row_number() OVER (ORDER BY rank, start_ns, step) AS number FROM _step_windows WHERE end_ns > start_ns
),

edges AS (
  SELECT rank, start_ns AS time_ns, change FROM work
  UNION ALL SELECT rank, start_ns + duration_ns, -change FROM work
  UNION ALL SELECT rank, start_ns, 1::BIGINT << 40 FROM windows
  UNION ALL SELECT rank, end_ns, 0 FROM windows
),

swept AS (
  SELECT
    rank, time_ns, lead(time_ns) OVER () - time_ns AS duration_ns,
    (sum(change) OVER (ROWS UNBOUNDED PRECEDING))::BIGINT AS running
  FROM (FROM edges ORDER BY rank, time_ns)
),

placed AS (
  SELECT
    swept.rank, step, time_ns AS start_ns, duration_ns,
    running & ((1 << 20) - 1) > 0 AS is_computing,
    (running >> 20) & ((1 << 20) - 1) > 0 AS is_communicating,
    is_computing OR is_communicating AS is_busy,
    coalesce(time_ns < end_ns, false) AS is_in_window,
    time_ns < first_ns AS is_before_first
  FROM swept
  LEFT JOIN windows ON windows.rank = swept.rank AND number = running >> 40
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
