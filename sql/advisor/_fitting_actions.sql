-- Actions that name a call or a tool which this capture's platform or mode lacks, and what to say instead.
WITH needs(action_key, need, fitting_key) AS (
  VALUES
    ('fix_slow_device', 'npu', 'fix_slow_device_anywhere'),
    ('fix_clock', 'npu', 'fix_clock_anywhere'),
    ('fix_link', 'npu', 'fix_link_anywhere'),
    ('fix_network', 'npu', 'fix_network_anywhere'),
    ('fix_late_queue', 'npu', 'fix_slow_host'),
    ('fix_tensor_parallel', 'npu', 'fix_overlap'),
    ('fix_dataloader', 'torch', 'fix_dataloader_anywhere'),
    ('fix_synchronising', 'torch', 'fix_synchronising_anywhere'),
    ('fix_copies', 'torch', 'fix_copies_anywhere'),
    ('fix_aicpu_index', 'torch', 'fix_aicpu'),
    ('fix_silent', 'torch_npu', 'fix_silent_anywhere'),
    ('fix_silent', 'no GPU torch', 'fix_silent_gpu'),
    ('fix_compiling', 'torch_npu', 'fix_compiling_anywhere'),
    ('fix_memory', 'torch_npu', 'fix_memory_anywhere'),
    ('fix_memory', 'no GPU torch', 'fix_memory_gpu'),
    ('fix_fragmentation', 'torch_npu', 'fix_fragmentation_by_shapes'),
    ('fix_transdata', 'torch_npu', 'fix_transdata_anywhere'),
    ('fix_transdata_weights', 'torch_npu', 'fix_transdata_anywhere'),
    ('fix_fusible', 'torch_npu', 'fix_fusible_anywhere'),
    ('fix_eager_operators', 'eager torch_npu', 'fix_fewer_operators'),
    ('fix_unseen_host', 'framework', 'fix_unseen_host_msprof'),
    ('fix_uneven', 'no server', 'fix_uneven_requests'),
    ('fix_synchronising', 'no server', 'fix_synchronising_server'),
    ('fix_eager_operators', 'no eager server', 'fix_eager_server'),
    ('fix_fewer_operators', 'no eager server', 'fix_eager_server'),
    ('fix_unseen_host', 'no eager server', 'fix_eager_server')
)

-- A need that begins with `no` gives the more particular action.
SELECT action_key::VARCHAR AS action_key, arg_max(fitting_key, starts_with(need, 'no '))::VARCHAR AS fitting_key
FROM needs, run_facts
WHERE CASE need
  WHEN 'npu' THEN platform = 'npu'
  WHEN 'torch' THEN framework = 'pytorch'
  WHEN 'torch_npu' THEN framework = 'pytorch' AND platform = 'npu'
  WHEN 'eager torch_npu' THEN framework = 'pytorch' AND platform = 'npu' AND NOT uses_graph
  WHEN 'no GPU torch' THEN profiler IS DISTINCT FROM 'kineto'
  WHEN 'framework' THEN framework IS NOT NULL
  WHEN 'no server' THEN NOT EXISTS (FROM step_facts WHERE phase IS NOT NULL)
  WHEN 'no eager server' THEN NOT EXISTS (FROM pass_kinds WHERE phase = 'decode' AND mode <> 'graph')
END IS NOT true
GROUP BY action_key
