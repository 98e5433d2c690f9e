-- The last value so far that is not NULL, within a lane, over rows that a subquery has sorted by lane. Over the union
-- of two tables it does the work of an ASOF join, in half the time. See `running_max_in`.
CREATE MACRO latest_in(lane, value) AS if(
  last_value(if(value IS NULL, NULL, lane) IGNORE NULLS) OVER (ROWS UNBOUNDED PRECEDING) = lane,
  last_value(value IGNORE NULLS) OVER (ROWS UNBOUNDED PRECEDING),
  NULL
)
