-- The calls that last through half of the picked span or more.
FROM host_calls
WHERE start_ns <= $start_ns + $duration_ns // 2 AND least(end_ns, $start_ns + $duration_ns) - greatest(start_ns, $start_ns) >= $duration_ns / 2
