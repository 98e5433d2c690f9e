-- `lead` within a lane, over rows that a subquery has sorted by lane. See `running_max_in`.
CREATE MACRO next_in(lane, value) AS if(lead(lane) OVER () = lane, lead(value) OVER (), NULL)
