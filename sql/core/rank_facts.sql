-- What each rank's format is and can record. No other model looks at a format's name.
-- Scope: rank
-- Grain: rank
WITH formats(prefix, kind, platform, framework, profiler, records_all_kernels, records_all_waits) AS (
  VALUES
    ('torch', 'profile', 'npu', 'pytorch', 'torch_npu', true, true),
    ('mindspore', 'profile', 'npu', 'mindspore', 'mindspore', true, true),
    ('kineto', 'profile', 'gpu', 'pytorch', 'kineto', true, true),
    ('operation-trace', 'profile', 'gpu', 'pytorch', NULL, true, false),
    ('cluster-output', 'profile', 'npu', 'pytorch', 'torch_npu', true, true),
    ('monitor', 'profile', 'npu', NULL, NULL, false, true),
    ('msprof-op', 'operator_profile', 'npu', NULL, NULL, false, false),
    ('msprobe-monitor', 'training_statistics', NULL, NULL, NULL, false, false),
    ('msprobe', 'accuracy', NULL, NULL, NULL, false, false),
    ('memscope', 'memory', 'npu', NULL, NULL, false, false),
    ('msprof', 'profile', 'npu', NULL, 'msprof', true, true),
    ('', 'profile', 'npu', NULL, NULL, true, true)
)

SELECT
  rank,
  kind::VARCHAR AS kind,  -- profile, operator_profile, accuracy, training_statistics or memory.
  platform::VARCHAR AS platform,  -- npu or gpu; NULL for a format that both write.
  framework::VARCHAR AS framework,  -- pytorch or mindspore; NULL where the format does not say.
  profiler::VARCHAR AS profiler,  -- What wrote a profile: torch_npu, mindspore, kineto or msprof; NULL for all else.
  (
    rank IN (SELECT DISTINCT rank FROM kernels WHERE model_id IS NOT NULL)
    OR rank IN (SELECT rank FROM _call_totals WHERE kind = 'api' AND is_graph_launch(name))
  )::BOOLEAN AS uses_graph,  -- Some of its kernels ran in a graph.
  if(framework = 'mindspore', 'MindSpore', 'PTA')::VARCHAR AS framework_pool,  -- What its framework's allocator is called.
  records_all_kernels::BOOLEAN AS records_all_kernels,  -- A gap between its kernels is idle time. A monitor samples them.
  records_all_waits::BOOLEAN AS records_all_waits  -- Every wait for other ranks is recorded, so a gap is the rank's own doing.
FROM ranks
JOIN formats ON starts_with(coalesce(format, ''), prefix)
QUALIFY row_number() OVER (PARTITION BY rank ORDER BY len(prefix) DESC) = 1
ORDER BY rank
