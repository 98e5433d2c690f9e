-- Each side's profiled launches, under the name that their kernel has in the comparison.
-- Scope: pair
-- Needs: pair.operator_profiles
-- Grain: side, launch
--
-- A kernel is paired by its name. One that has none alike is paired by its name without the hash and tiling key that a
-- build appends; and if each side has only one kernel, those two are paired whatever they are called.
WITH names AS (
  SELECT DISTINCT side, op_name, renamed(coalesce(op_name, '?')) AS name FROM pair.operator_profiles
),

stems AS (
  SELECT
    *,
    CASE
      WHEN count(*) OVER () = 2 THEN ''
      WHEN count(DISTINCT side) OVER (PARTITION BY name) = 1 THEN regexp_replace(name, '(_[0-9a-f]{32}.*|(_\d+)?(_mix_ai[cv])?)$', '')
    END AS stem
  FROM names
),

kernels AS (
  SELECT side, op_name, if(stem IS NOT NULL AND count(*) OVER alike = 2, coalesce(min(name) FILTER (side = 'new') OVER alike, name), name) AS kernel
  FROM stems
  WINDOW alike AS (PARTITION BY stem)
)

SELECT
  launches.side::VARCHAR AS side,
  launch::BIGINT AS launch,
  if(count(DISTINCT kernels.op_name) OVER (PARTITION BY kernels.side, kernel) > 1, kernels.op_name, kernel)::VARCHAR AS kernel,
  (row_number() OVER (PARTITION BY launches.side, launches.op_name ORDER BY launch))::BIGINT AS turn
FROM pair.operator_profiles AS launches
JOIN kernels ON kernels.side = launches.side AND kernels.op_name IS NOT DISTINCT FROM launches.op_name
