-- Totals, quantiles and the spread between ranks, for each operator type: over all, by step and by shape.
-- Needs: operator_steps or _summarised_types
--
-- Quantiles hold their values in memory, so past 20 million kernels they come from an even sample. Totals never do.
-- Nor can they spill, and dynamic shapes come by the million. So those of a rare shape are read off its sorted calls.
WITH per_rank AS (
  SELECT
    CASE grouping(step, input_shapes) WHEN 1 THEN 'step' WHEN 2 THEN 'shape' ELSE 'type' END AS cut,
    op_type, step, input_shapes, input_types, rank,
    bool_and(is_name) AS is_name, sum(calls) AS calls, sum(total_ns) AS total_ns, min(min_ns) AS min_ns, max(max_ns) AS max_ns
  FROM operator_steps
  GROUP BY rank, op_type, GROUPING SETS ((), (step), (input_shapes, input_types))
  UNION ALL BY NAME
  SELECT 'type' AS cut, op_type, rank, is_name, calls, total_ns, min_ns, max_ns FROM _summarised_types
),

totals AS (
  SELECT
    cut, op_type, step, input_shapes, input_types,
    bool_and(is_name) AS is_name,
    sum(calls) AS calls,
    sum(total_ns) AS total_ns,
    min(min_ns) AS min_ns,
    max(max_ns) AS max_ns,
    count(*) AS rank_count,
    min(per_rank.total_ns) AS least_rank_ns,
    max(per_rank.total_ns) AS most_rank_ns,
    arg_max(rank, (per_rank.total_ns, -rank)) AS slowest_rank
  FROM per_rank
  GROUP BY cut, op_type, step, input_shapes, input_types
),

sampled AS NOT MATERIALIZED (
  SELECT
    coalesce(op_type, name) AS op_type, step, input_shapes, input_types, duration_ns,
    hash(coalesce(op_type, name), input_shapes, input_types) IN (
      SELECT hash(op_type, input_shapes, input_types) FROM totals WHERE cut = 'shape' AND calls < getvariable('_rare_shape_calls')
    ) AS is_rare
  FROM kernels
  WHERE NOT is_communication
    AND hash(rank, kernel_id) % (SELECT 1 + sum(calls) // 20_000_000 FROM operator_steps)::UBIGINT = 0
),

rare_calls AS (
  SELECT *, row_number() OVER (shape ORDER BY duration_ns) - 1 AS place, count(*) OVER shape - 1 AS last
  FROM sampled
  WHERE is_rare AND duration_ns IS NOT NULL
  WINDOW shape AS (PARTITION BY op_type, input_shapes, input_types)
),

spreads AS (
  SELECT
    CASE grouping(step, is_rare) WHEN 1 THEN 'step' WHEN 2 THEN 'shape' ELSE 'type' END AS cut,
    op_type, step, shapes AS input_shapes, types AS input_types,
    stddev_samp(duration_ns) AS stddev_ns,
    quantile_cont(duration_ns, [0.25, 0.5, 0.75, 0.99]) AS quantiles
  FROM (SELECT *, if(is_rare, NULL, input_shapes) AS shapes, if(is_rare, NULL, input_types) AS types FROM sampled)
  GROUP BY op_type, GROUPING SETS ((), (step), (shapes, types, is_rare))
  HAVING is_rare IS NOT true
  UNION ALL
  SELECT
    'shape', op_type, NULL, input_shapes, input_types, stddev_samp(duration_ns),
    [
      sum(duration_ns * greatest(0, 1 - abs(0.25 * last - place))), sum(duration_ns * greatest(0, 1 - abs(0.5 * last - place))),
      sum(duration_ns * greatest(0, 1 - abs(0.75 * last - place))), sum(duration_ns * greatest(0, 1 - abs(0.99 * last - place)))
    ]::DOUBLE[]
  FROM rare_calls
  GROUP BY op_type, input_shapes, input_types
)

SELECT
  totals.cut::VARCHAR AS cut,
  totals.step,
  row_number() OVER (
    PARTITION BY totals.cut, totals.step ORDER BY total_ns DESC, totals.op_type, totals.input_shapes, totals.input_types
  )::BIGINT AS position,  -- 1 is the costliest.
  totals.op_type::VARCHAR AS op_type,  -- Operator type, or the kernel's name where none was recorded.
  is_name::BOOLEAN AS is_name,  -- No type was recorded, as at level 0, so `op_type` holds the kernel's name.
  totals.input_shapes::VARCHAR AS input_shapes,  -- NULL where shapes were not recorded; such kernels need not be alike.
  totals.input_types,
  calls,
  total_ns,
  (total_ns / nullif(sum(total_ns) OVER (PARTITION BY totals.cut, totals.step), 0))::DOUBLE AS share,  -- Of summed kernel time.
  total_ns / calls AS mean_ns,
  stddev_ns,
  min_ns,
  quantiles[1] AS q1_ns,
  quantiles[2] AS median_ns,
  quantiles[3] AS q3_ns,
  quantiles[4] AS p99_ns,
  max_ns,
  rank_count::BIGINT AS rank_count,  -- Ranks that ran it.
  least_rank_ns::BIGINT AS least_rank_ns,  -- The smallest of those ranks' totals.
  most_rank_ns::BIGINT AS most_rank_ns,  -- The largest.
  slowest_rank::BIGINT AS slowest_rank,  -- The rank with the largest.
  ((most_rank_ns - least_rank_ns) / nullif(total_ns / rank_count, 0))::DOUBLE AS rank_spread  -- Largest less smallest, over the mean.
FROM totals
LEFT JOIN spreads
  ON (totals.cut, totals.op_type, totals.step, totals.input_shapes, totals.input_types)
  IS NOT DISTINCT FROM (spreads.cut, spreads.op_type, spreads.step, spreads.input_shapes, spreads.input_types)
