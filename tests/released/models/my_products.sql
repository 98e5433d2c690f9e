-- Time in matrix products on each rank.
-- Author: someone
-- Scope: rank
-- Grain: rank
-- Needs: kernels
-- Audit: not_negative: total_ns >= 0
-- Feeds: my_totals
SELECT rank, sum(duration_ns) AS total_ns, count(*)::BIGINT AS calls FROM kernels WHERE op_type = 'MatMulV3' GROUP BY rank
