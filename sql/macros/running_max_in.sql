-- The largest integer so far in a lane, over rows that a subquery has sorted by lane. DuckDB streams windows without
-- PARTITION BY or ORDER BY, at a fifth of the cost, so the lane goes into the high bits instead.
CREATE MACRO running_max_in(lane, value) AS
  (max(lane * (1::HUGEINT << 64) + value) OVER (ROWS UNBOUNDED PRECEDING) - lane * (1::HUGEINT << 64))::BIGINT
