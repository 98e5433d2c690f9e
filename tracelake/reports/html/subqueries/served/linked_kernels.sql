SELECT *, 'figure-drill_tracks?span=' || concat_ws(',', rank, 'kernel', start_ns - $zero_ns, duration_ns) AS leads_to FROM kernels WHERE rank = $rank
