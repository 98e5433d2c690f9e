-- The ranking of compute operator types in each step, over all ranks.
-- Grain: step, op_type
-- Needs: _operator_spreads
SELECT
  step, position, op_type, is_name, calls, total_ns, share,
  mean_ns, stddev_ns, min_ns, q1_ns, median_ns, q3_ns, p99_ns, max_ns,
  rank_count, least_rank_ns, most_rank_ns, slowest_rank, rank_spread
FROM _operator_spreads
WHERE cut = 'step'
ORDER BY step, position
