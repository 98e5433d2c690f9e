-- The pipes, memory paths, cache and cores of each kernel that two profiles of `msprof op` share, as means over its launches.
-- Scope: pair
-- Needs: pair.operator_profiles
-- Grain: kernel, section, name, detail
WITH cores AS (
  SELECT
    side, launch, regexp_extract(core, '^\D*') AS name, count(*) AS cores, max(duration_ns) AS longest_ns, max(time_ratio) - 1 AS imbalance
  FROM pair.operator_cores
  GROUP BY ALL
),

measures(side, launch, section, name, detail, unit, value) AS (
  SELECT
    side, launch, 'pipes', regexp_extract(core, '^\D*') || ' ' || pipe AS name,
    unnest(['busy_time', 'busy_share']), unnest(['ns', 'share']), unnest([avg(active_ns), avg(share)])
  FROM pair.operator_pipes
  GROUP BY side, launch, name
  UNION ALL
  SELECT
    side, launch, 'paths', path,
    unnest(['moved', 'active_bandwidth']), unnest(['bytes', 'gb_per_s']), unnest([sum(bytes), weighted_avg(active_gb_per_s, bytes)])
  FROM pair.operator_paths
  GROUP BY side, launch, path
  UNION ALL
  SELECT
    side, launch, 'cache', 'l2',
    unnest(['hit_rate', 'missed', 'moved']), unnest(['share', 'bytes', 'bytes']), unnest([l2_hit_rate, memory_bytes, l2_bytes])
  FROM pair.operator_profiles
  UNION ALL
  SELECT
    side, launch, 'cores', name,
    unnest(['cores_used', 'longest_core', 'imbalance']), unnest(['count', 'ns', 'share']), unnest([cores, longest_ns, imbalance])
  FROM cores
  UNION ALL
  SELECT side, launch, 'cores', 'launch', 'blocks', 'count', blocks FROM pair.operator_profiles
),

means AS (
  SELECT kernel, section, name, detail, unit, avg(value) FILTER (side = 'base') AS old, avg(value) FILTER (side = 'new') AS now
  FROM measures
  JOIN _side_launches USING (side, launch)
  WHERE isfinite(value) AND kernel IN (SELECT kernel FROM compare_launches WHERE change_ns IS NOT NULL)
  GROUP BY kernel, section, name, detail, unit
)

SELECT
  kernel::VARCHAR AS kernel,  -- As in `compare_launches`.
  section::VARCHAR AS section,  -- pipes, paths, cache or cores.
  name::VARCHAR AS name,  -- A kind of core and its pipe, such as `cube mte2`; a path; l2; or a kind of core.
  detail::VARCHAR AS detail,  -- What is measured, such as busy_time, moved, hit_rate or imbalance. A pipe's is a mean over cores, and bytes are of all.
  unit::VARCHAR AS unit,  -- ns, bytes, gb_per_s, share or count.
  old::DOUBLE AS base,  -- In the base; NULL where it was not recorded.
  now::DOUBLE AS new,  -- In the new profile.
  (now - old)::DOUBLE AS change,  -- New less base.
  (now / nullif(old, 0))::DOUBLE AS ratio  -- New over base.
FROM means
ORDER BY kernel, section, name, detail
