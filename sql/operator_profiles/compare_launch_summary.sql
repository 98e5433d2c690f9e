-- The change in time between two profiles of `msprof op`, over one launch of each kernel.
-- Scope: pair
-- Needs: pair.operator_profiles
--
-- A slower clock stretches the work of the cores but not the wait for memory, so between two clocks the kernel's own
-- change lies between that in time and that in cycles. A verdict must hold for both. With unread input it can only be `slower`.
WITH totals AS (
  SELECT
    sum(base_ns) AS old_ns, sum(new_ns) AS now_ns, count(*) AS kernels,
    weighted_avg(base_mhz, base_ns) AS old_mhz, weighted_avg(new_mhz, new_ns) AS now_mhz,
    count(change_ns) = count(*) AS is_like_for_like,
    greatest(getvariable('_launch_noise_share') * old_ns, getvariable('_launch_noise_ns')) AS least_noise_ns,
    greatest(least_noise_ns, 3 * sqrt(sum(standard_error_ns::DOUBLE ** 2))) AS noise_ns
  FROM compare_launches
),

changes AS (
  SELECT
    *,
    now_ns / nullif(old_ns, 0) - 1 AS change,
    (change + 1) * now_mhz / nullif(old_mhz, 0) - 1 AS cycle_change,
    abs(now_mhz / nullif(old_mhz, 0) - 1) > getvariable('_like_clock_share') AS is_clock_changed,
    least(change, if(is_clock_changed, cycle_change, NULL)) AS lowest,
    greatest(change, if(is_clock_changed, cycle_change, NULL)) AS highest
  FROM totals
)

SELECT
  old_ns::BIGINT AS base_ns,  -- A launch of each kernel of the base, together.
  now_ns::BIGINT AS new_ns,  -- Of the new profile.
  (now_ns - old_ns)::BIGINT AS change_ns,  -- New less base.
  change::DOUBLE AS change,  -- The same as a share of the base.
  noise_ns::BIGINT AS noise_ns,  -- A smaller change may be chance: 3% or 0.5 µs, or more where repeated launches scatter.
  CASE
    WHEN NOT is_like_for_like THEN 'cannot_tell'
    WHEN lowest * old_ns > noise_ns THEN 'slower'
    WHEN EXISTS (FROM pair.input_gaps) THEN 'cannot_tell'
    WHEN highest * old_ns < -noise_ns THEN 'faster'
    ELSE if(greatest(highest, -lowest) * old_ns <= least_noise_ns, 'noise', 'cannot_tell')
  END::VARCHAR AS verdict,  -- slower, faster, noise or cannot_tell.
  kernels::BIGINT AS kernels,  -- Kernels of either side.
  is_like_for_like::BOOLEAN AS is_like_for_like,  -- Both sides have each of them.
  old_mhz::DOUBLE AS base_mhz,  -- AI Core frequency in the base.
  now_mhz::DOUBLE AS new_mhz,  -- Now.
  is_clock_changed::BOOLEAN AS is_clock_changed,  -- They differ; NULL if one is not known.
  cycle_change::DOUBLE AS cycle_change,  -- The change in time multiplied by frequency.
  lowest::DOUBLE AS gated_change,  -- A gate fails by this: `change`, or between two clocks the lower of it and `cycle_change`.
  highest::DOUBLE AS highest_change  -- A gate passes by this: the higher of them.
FROM changes
