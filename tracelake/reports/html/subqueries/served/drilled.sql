SELECT rank, step, $peer AS peer, start_ns, end_ns FROM step_times
WHERE (rank = $rank AND step IS NOT DISTINCT FROM $step) OR (rank = $peer AND step IS NOT DISTINCT FROM $peer_step)
