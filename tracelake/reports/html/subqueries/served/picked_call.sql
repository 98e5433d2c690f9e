FROM host_calls WHERE start_ns = $start_ns AND greatest(duration_ns, 1) = $duration_ns ORDER BY call_stack IS NULL, kind, name LIMIT 1
