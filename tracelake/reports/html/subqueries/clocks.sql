-- The instant on each rank's own clock that the timeline calls 0. Ranks that never meet keep the clocks that they
-- recorded, unless they began over an hour apart.
WITH leads AS (SELECT clock_rank, zero_ns - min(zero_ns) OVER () AS later_ns FROM _graph_ranks WHERE has_clock AND rank = clock_rank)
SELECT rank, clock_rank, zero_ns - if(later_ns < 3600e9, later_ns, 0) AS zero_ns
FROM _graph_ranks LEFT JOIN leads USING (clock_rank) WHERE has_clock
