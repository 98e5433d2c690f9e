-- The AI Core's frequency while kernels ran. An idle device lowers its clock too, which means nothing.
-- Scope: rank
-- Needs: system_samples, kernels
SELECT kernels.rank AS rank, step, (sum(value * duration_ns) / sum(duration_ns))::DOUBLE AS mhz
FROM (FROM kernels WHERE NOT is_communication AND duration_ns >= 10_000) AS kernels
ASOF JOIN (FROM system_samples WHERE module = 'ai_core' AND metric = 'frequency' AND value > 0) AS samples
  ON samples.rank = kernels.rank AND time_ns <= start_ns + duration_ns // 2
GROUP BY ALL
