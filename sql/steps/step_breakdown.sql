-- `step_times`, with communication split into waiting and transfer, and with memory copies.
-- Grain: rank, step
-- Needs: step_times
WITH calls AS (
  SELECT
    rank, step,
    if(count(wait_ns) = count(*), sum(wait_ns), NULL) AS wait_ns,
    if(count(transfer_ns) = count(*), sum(transfer_ns), NULL) AS transfer_ns
  FROM collective_members
  GROUP BY ALL
),

in_kernels AS (
  SELECT rank, step, sum(wait_ns) AS kernel_wait_ns FROM kernel_waits GROUP BY ALL
),

-- Device tasks are recorded in the trace or the database, like framework calls and steps.
recorded AS (
  SELECT DISTINCT rank FROM _step_copies UNION SELECT rank FROM steps
)

SELECT
  times.rank,
  times.step,
  step_ns,
  (steps.end_ns - steps.start_ns)::BIGINT AS host_step_ns,  -- The step as the host saw it.
  preparing_ns,
  computing_ns,
  communication_ns,
  overlapped_ns,
  exposed_communication_ns,
  free_ns,
  (if(communication_ns = 0, 0, wait_ns) + coalesce(kernel_wait_ns, 0))::BIGINT AS wait_ns,  -- Summed waiting for later members, inside kernels too; NULL if unknown for any call.
  coalesce(kernel_wait_ns, 0)::BIGINT AS kernel_wait_ns,  -- The part of it inside kernels, and so within `computing_ns`.
  if(communication_ns = 0, 0, transfer_ns)::BIGINT AS transfer_ns,  -- Summed transfers, likewise.
  if(recorded.rank IS NULL, NULL, coalesce(copy_ns, 0))::BIGINT AS copy_ns,  -- Summed memory copies; NULL without a timeline.
  if(recorded.rank IS NULL, NULL, coalesce(exposed_copy_ns, 0))::BIGINT AS exposed_copy_ns,  -- Copying with no kernel beside it.
  (free_ns - coalesce(free_copy_ns, 0))::BIGINT AS idle_ns  -- `free_ns` less the copies within it. Unlike `idle_ns` elsewhere, it leaves `preparing_ns` out.
FROM step_times AS times
LEFT JOIN calls ON calls.rank = times.rank AND calls.step IS NOT DISTINCT FROM times.step
LEFT JOIN in_kernels ON in_kernels.rank = times.rank AND in_kernels.step IS NOT DISTINCT FROM times.step
LEFT JOIN _step_copies AS copies ON copies.rank = times.rank AND copies.step IS NOT DISTINCT FROM times.step
LEFT JOIN steps ON steps.rank = times.rank AND steps.step = times.step
LEFT JOIN recorded ON recorded.rank = times.rank
ORDER BY times.rank, times.step
