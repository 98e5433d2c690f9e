FROM kernels WHERE rank = $rank AND start_ns = $start_ns AND greatest(duration_ns, 1) = $duration_ns ORDER BY kernel_id LIMIT 1
