FROM step_times QUALIFY step IS NOT NULL OR count(step) OVER (PARTITION BY rank) = 0
