-- The ranking of compute operator types on each rank. Without kernels it has the dump's own totals, and no spread.
-- Scope: rank
-- Grain: rank, op_type
-- Needs: kernels or _summarised_types
WITH types AS (
  SELECT
    rank,
    coalesce(op_type, name) AS op_type,
    bool_and(op_type IS NULL) AS is_name,
    count(*) AS calls,
    sum(duration_ns) AS total_ns,
    min(duration_ns) AS min_ns,
    max(duration_ns) AS max_ns,
    stddev_samp(duration_ns) AS stddev_ns,
    quantile_cont(duration_ns, [0.25, 0.5, 0.75, 0.99]) AS quantiles
  FROM kernels
  WHERE NOT is_communication
  GROUP BY ALL
  UNION ALL BY NAME
  SELECT rank, op_type, is_name, calls, total_ns, min_ns, max_ns FROM _summarised_types
)

SELECT
  rank,
  row_number() OVER (PARTITION BY rank ORDER BY total_ns DESC, op_type)::BIGINT AS position,  -- 1 is the costliest.
  op_type::VARCHAR AS op_type,  -- Operator type, or the kernel's name where none was recorded.
  is_name::BOOLEAN AS is_name,  -- No type was recorded, as at level 0, so `op_type` holds the kernel's name.
  calls,
  total_ns,
  (total_ns / nullif(sum(total_ns) OVER (PARTITION BY rank), 0))::DOUBLE AS share,  -- Of the rank's summed kernel time.
  total_ns / calls AS mean_ns,
  stddev_ns,
  min_ns,
  quantiles[1] AS q1_ns,
  quantiles[2] AS median_ns,
  quantiles[3] AS q3_ns,
  quantiles[4] AS p99_ns,
  max_ns
FROM types
ORDER BY rank, position
