-- Each rank's own work in each step against its peers', and what is wrong with it. Waiting is left out.
-- Grain: rank, step
-- Needs: _peer_steps
WITH excesses AS (
  SELECT
    faults.rank, faults.step,
    sum(excess_ns) FILTER (slows = 'kernel') AS slow_kernels_ns,
    sum(excess_ns) FILTER (slows = 'host') AS stalled_ns,
    sum(excess_ns) FILTER (item IN (SELECT item FROM _items WHERE kind = 'late_start')) AS stalled_at_start_ns
  FROM _found_faults AS faults
  GROUP BY ALL
),

hosts AS (
  SELECT
    rank, step, max(normal_idle_ns) AS normal_idle_ns,
    sum(normal_ns + excess_ns) FILTER (activity IN ('all', 'garbage_collection')) AS busy_ns,
    sum(normal_ns) FILTER (activity IN ('all', 'garbage_collection')) AS normal_busy_ns
  FROM _host_loads
  GROUP BY ALL
)

SELECT
  cells.rank,
  cells.step,
  stage,
  peer_group::BIGINT AS peer_group,  -- Ranks with the same number do the same work.
  (count(*) OVER (PARTITION BY peer_group, peer_step) - 1)::BIGINT AS peers,  -- Other ranks of that group that have this step.
  is_cut::BOOLEAN AS is_cut,  -- The capture began or ended within this step.
  is_counted::BOOLEAN AS is_judged,  -- The step counts in verdicts: it is whole on all ranks, or no step is.
  step_ns,
  computing_ns::BIGINT AS computing_ns,  -- Some compute kernel ran.
  exp(log_excess)::DOUBLE AS kernel_ratio,  -- Its time over its sound peers' for work that data cannot change; NULL where none can be compared.
  unlike_share::DOUBLE AS unlike_share,  -- Share of its kernel time in shapes that most peers do not have.
  mhz::DOUBLE AS mhz,  -- AI Core frequency while kernels ran.
  normal_mhz::DOUBLE AS normal_mhz,  -- That of the faster ranks.
  idle_ns::BIGINT AS idle_ns,  -- Neither computing nor communicating.
  normal_idle_ns::BIGINT AS normal_idle_ns,  -- The median of its peer group.
  busy_ns::BIGINT AS host_busy_ns,  -- Work on its host's launching threads, without their waiting; NULL where they were not recorded.
  normal_busy_ns::BIGINT AS normal_host_busy_ns,  -- The median of its peer group.
  coalesce(slow_kernels_ns, 0)::BIGINT AS slow_kernels_ns,  -- Extra time in kernels, if the rank is at fault for that; else 0.
  coalesce(stalled_ns, 0)::BIGINT AS stalled_ns,  -- Its host's extra time, if the rank is at fault for that; else 0.
  coalesce(stalled_at_start_ns, 0)::BIGINT AS stalled_at_start_ns  -- The part of that before its capture shows anything.
FROM _peer_steps AS cells
LEFT JOIN _device_speeds AS speeds ON speeds.rank = cells.rank AND speeds.step IS NOT DISTINCT FROM cells.step
LEFT JOIN hosts ON hosts.rank = cells.rank AND hosts.step IS NOT DISTINCT FROM cells.step
LEFT JOIN excesses ON excesses.rank = cells.rank AND excesses.step IS NOT DISTINCT FROM cells.step
ORDER BY cells.rank, cells.step
