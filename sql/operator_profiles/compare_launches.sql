-- Each kernel of two profiles of `msprof op`: its time, its clock and what bounds it, before and now.
-- Scope: pair
-- Needs: pair.operator_profiles
-- Grain: kernel
--
-- A kernel's time is the mean of its launches. If both sides have as many, they are taken in turn, so that launches of
-- different shapes are no scatter.
WITH launches AS (
  FROM _side_launches JOIN pair.operator_profiles USING (side, launch) LEFT JOIN pair._launch_bounds USING (side, launch)
),

sides AS (
  SELECT
    side, kernel, count(*) AS launches, avg(duration_ns) AS ns, var_samp(duration_ns) AS variance, weighted_avg(mhz, duration_ns) AS mhz,
    arg_max(
      {'name': op_name, 'launch': launch, 'soc': soc, 'bound': bound, 'pipe': busiest_pipe, 'share': pipe_share}, (duration_ns, launch)
    ) AS longest
  FROM launches
  GROUP BY side, kernel
),

turns AS (
  SELECT kernel, var_samp(now.duration_ns - old.duration_ns) AS variance
  FROM (FROM launches WHERE side = 'base') AS old
  JOIN (FROM launches WHERE side = 'new') AS now USING (kernel, turn)
  GROUP BY kernel
)

SELECT
  kernel::VARCHAR AS kernel,  -- Its name, in the new profile if that has it.
  old.longest.name::VARCHAR AS base_name,  -- Its name in the base; NULL if it is new.
  old.launches::BIGINT AS base_launches,  -- Its launches in the base.
  now.launches::BIGINT AS new_launches,  -- In the new profile; NULL if it is gone.
  old.ns::BIGINT AS base_ns,  -- A launch in the base.
  now.ns::BIGINT AS new_ns,  -- A launch now.
  (now.ns::BIGINT - old.ns::BIGINT)::BIGINT AS change_ns,  -- New less base.
  (now.ns / nullif(old.ns, 0) - 1)::DOUBLE AS change,  -- The same as a share of the base.
  sqrt(
    if(old.launches = now.launches, turns.variance / now.launches, coalesce(old.variance / old.launches, 0) + coalesce(now.variance / now.launches, 0))
  )::BIGINT AS standard_error_ns,  -- Of `change_ns`; NULL with one launch on each side.
  old.mhz::DOUBLE AS base_mhz,  -- AI Core frequency in the base.
  now.mhz::DOUBLE AS new_mhz,  -- Now.
  old.longest.soc::VARCHAR AS base_soc,  -- The chip of the base, where it is known.
  now.longest.soc::VARCHAR AS new_soc,  -- Now.
  old.longest.bound::VARCHAR AS base_bound,  -- What bounded its longest launch: compute, memory, scalar or latency; NULL without counters.
  now.longest.bound::VARCHAR AS new_bound,  -- What bounds it now.
  old.longest.pipe::VARCHAR AS base_pipe,  -- That launch's busiest pipe in the base.
  now.longest.pipe::VARCHAR AS new_pipe,  -- Now.
  old.longest.share::DOUBLE AS base_pipe_share,  -- Share of the time for which it was busy.
  now.longest.share::DOUBLE AS new_pipe_share,  -- Now.
  now.longest.launch::BIGINT AS new_launch  -- That launch, in the new profile.
FROM (FROM sides WHERE side = 'base') AS old
FULL JOIN (FROM sides WHERE side = 'new') AS now USING (kernel)
LEFT JOIN turns USING (kernel)
ORDER BY abs(coalesce(now.ns, 0) - coalesce(old.ns, 0)) DESC, kernel
