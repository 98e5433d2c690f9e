-- Each device's time, cut into stretches in which nothing starts or ends. They do not overlap, so they are safe to sum.
-- Scope: rank
-- Needs: kernels
-- Audit: positive: duration_ns > 0
--
-- Computing counts in the low bits of the sweep's weight, communication in the middle ones and the number of the step's
-- window in the high ones, since one sum costs half of what two do.
WITH windows AS MATERIALIZED (
  SELECT *, row_number() OVER (ORDER BY rank, start_ns, step) AS number FROM _step_windows WHERE end_ns > start_ns
),

intervals AS MATERIALIZED (
  SELECT rank AS lane, start_ns, start_ns + duration_ns AS end_ns, if(is_communication, 1 << 20, 1) AS weight FROM kernels
  UNION ALL
  SELECT rank, start_ns, end_ns, number << 40 FROM windows
),

stretches AS (
  SELECT
    lane AS rank, step, swept.start_ns, duration_ns,
    weight & ((1 << 20) - 1) > 0 AS is_computing,
    (weight >> 20) & ((1 << 20) - 1) > 0 AS is_communicating,
    swept.start_ns < first_ns AS is_before_first
  FROM sweep('intervals') AS swept
  LEFT JOIN windows ON number = weight >> 40
)

SELECT
  rank,
  if((is_computing OR is_communicating) AND is_before_first, NULL, step) AS step,
  start_ns,
  duration_ns,
  CASE
    WHEN is_computing AND is_communicating THEN 'overlapped'
    WHEN is_computing THEN 'computing'
    WHEN is_communicating THEN 'communicating'
    WHEN is_before_first THEN 'preparing'
    ELSE 'free'
  END::VARCHAR AS state  -- computing, communicating, overlapped (both), preparing (idle before a step's first kernel) or free.
FROM stretches
