-- Compute operator types by their time over all ranks. A rank without kernels gives the dump's own totals.
-- Grain: op_type
-- Needs: _operator_spreads
-- Audit: share_in_range: share BETWEEN 0 AND 1
SELECT
  position, op_type, is_name, calls, total_ns, share,
  mean_ns, stddev_ns, min_ns, q1_ns, median_ns, q3_ns, p99_ns, max_ns,
  rank_count, least_rank_ns, most_rank_ns, slowest_rank, rank_spread
FROM _operator_spreads
WHERE cut = 'type'
ORDER BY position
