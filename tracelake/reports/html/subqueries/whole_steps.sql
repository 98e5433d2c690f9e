FROM step_times AS times
SEMI JOIN step_facts AS facts ON facts.rank = times.rank AND facts.step IS NOT DISTINCT FROM times.step
