SELECT times.*, job_step
FROM step_times AS times
JOIN step_facts AS facts ON facts.rank = times.rank AND facts.step IS NOT DISTINCT FROM times.step
