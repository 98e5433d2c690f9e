-- Host time against device time for each framework operator. One with more on the host is too small to be worth its launch.
-- Scope: query
--
-- Only operators that no other encloses count, as in `kernel_origins`, so the rows add up.
WITH outermost AS (
  SELECT run, rank, name AS operator, duration_ns
  FROM framework_calls
  WHERE kind = 'operator' AND contains(name, '::') AND NOT contains(name, 'autograd::')
  QUALIFY start_ns >= coalesce(max(start_ns + duration_ns) OVER (
    PARTITION BY run, rank, thread ORDER BY start_ns, duration_ns DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
  ), start_ns)
),

on_host AS (
  SELECT run, rank, operator, count(*) AS calls, sum(duration_ns) AS host_ns FROM outermost GROUP BY ALL
),

on_device AS (
  SELECT run, rank, operator, count(*) AS kernel_count, sum(duration_ns) AS device_ns
  FROM kernel_origins
  JOIN kernels USING (run, rank, kernel_id)
  GROUP BY ALL
),

tied_ranks AS (
  SELECT DISTINCT run, rank, 0 AS nothing FROM kernel_origins
)

SELECT
  run,
  rank,
  operator::VARCHAR AS operator,  -- Such as aten::linear.
  calls::BIGINT AS calls,  -- In the whole capture.
  host_ns::BIGINT AS host_ns,  -- Their time on the calling thread, with any wait for the device.
  coalesce(kernel_count, nothing)::BIGINT AS kernel_count,  -- Kernels that they launched; NULL where no kernel is tied to an operator.
  coalesce(device_ns, nothing)::BIGINT AS device_ns  -- Summed duration of those kernels.
FROM on_host
LEFT JOIN on_device USING (run, rank, operator)
LEFT JOIN tied_ranks USING (run, rank)
