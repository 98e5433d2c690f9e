-- The ranking of compute operator types at each input shape, over all ranks.
-- Grain: op_type, input_shapes, input_types
-- Needs: _operator_spreads
SELECT
  position, op_type, is_name, input_shapes, input_types, calls, total_ns, share,
  mean_ns, stddev_ns, min_ns, q1_ns, median_ns, q3_ns, p99_ns, max_ns,
  rank_count, least_rank_ns, most_rank_ns, slowest_rank, rank_spread
FROM _operator_spreads
WHERE cut = 'shape'
ORDER BY position
