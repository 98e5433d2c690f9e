-- `lag` within a lane, over rows that a subquery has sorted by lane. See `running_max_in`.
CREATE MACRO previous_in(lane, value) AS if(lag(lane) OVER () = lane, lag(value) OVER (), NULL)
