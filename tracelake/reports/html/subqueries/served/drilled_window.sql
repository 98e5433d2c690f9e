-- The chosen step on the timeline's clock.
SELECT rank, step, peer, start_ns - zero_ns AS from_ns, end_ns - zero_ns AS until_ns
FROM drilled JOIN clocks USING (rank) WHERE rank = $rank AND start_ns IS NOT NULL
