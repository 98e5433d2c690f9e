-- What each rank's format is and can record. No other model looks at a format's name.
-- Scope: rank
-- Grain: rank
WITH formats(prefix, kind, platform, records_all_kernels, records_all_waits) AS (
  VALUES
    ('kineto', 'profile', 'gpu', true, true),
    ('operation-trace', 'profile', 'gpu', true, false),
    ('cluster-output', 'profile', 'npu', true, true),
    ('monitor', 'profile', 'npu', false, true),
    ('msprof-op', 'operator_profile', 'npu', false, false),
    ('msprobe-monitor', 'training_statistics', NULL, false, false),
    ('msprobe', 'accuracy', NULL, false, false),
    ('memscope', 'memory', 'npu', false, false),
    ('', 'profile', 'npu', true, true)
)

SELECT
  rank,
  kind::VARCHAR AS kind,  -- profile, operator_profile, accuracy, training_statistics or memory.
  platform::VARCHAR AS platform,  -- npu or gpu; NULL for a format that both write.
  if(starts_with(format, 'mindspore'), 'MindSpore', 'PTA')::VARCHAR AS framework_pool,  -- What its framework's allocator is called.
  records_all_kernels::BOOLEAN AS records_all_kernels,  -- A gap between its kernels is idle time. A monitor samples them.
  records_all_waits::BOOLEAN AS records_all_waits  -- Every wait for other ranks is recorded, so a gap is the rank's own doing.
FROM ranks
JOIN formats ON starts_with(coalesce(format, ''), prefix)
QUALIFY row_number() OVER (PARTITION BY rank ORDER BY len(prefix) DESC) = 1
ORDER BY rank
