-- Hints on what to capture are in torch_npu's words. These take their place for a GPU trace, MindSpore and msprof.
-- After a first look, the traces have to be read before anything is captured again.
WITH hints(source, message_keys, fitting_key) AS (
  VALUES
    (
      'first_look',
      [
        'capture_host_calls', 'capture_modules', 'capture_frequency', 'capture_marks', 'capture_communication_marks',
        'need_framework', 'need_gc', 'need_tasks'
      ],
      'hint_read_traces'
    ),
    ('first_look', ['no_step_marks', 'steps_inferred'], 'steps_in_unread_trace'),
    (
      'gpu',
      [
        'capture_links', 'capture_groups', 'capture_experts', 'capture_frequency', 'capture_marks', 'capture_communication_marks',
        'capture_pipes', 'capture_system', 'need_links', 'need_tasks', 'need_gc', 'need_environment', 'need_level1', 'need_states',
        'need_cores', 'need_pipes', 'need_shapes'
      ],
      'hint_not_in_this_kind'
    ),
    ('gpu', ['capture_device', 'capture_host_calls', 'need_steps', 'need_framework'], 'hint_activities_gpu'),
    ('gpu', ['capture_communication', 'need_collectives', 'need_waits'], 'hint_all_ranks'),
    ('gpu', ['need_memory_steps'], 'hint_memory_gpu'),
    ('gpu', ['capture_modules'], 'hint_modules_gpu'),
    ('gpu', ['capture_shapes'], 'hint_shapes_gpu'),
    ('gpu', ['capture_chip', 'roofline_no_chip'], 'hint_peak_gpu'),
    ('gpu', ['tiling_unknown'], 'hint_no_tiling'),
    ('mindspore', ['capture_groups', 'capture_modules', 'need_gc', 'need_environment'], 'hint_not_in_this_kind'),
    ('mindspore', ['capture_pipes', 'need_pipes'], 'hint_pipes_mindspore'),
    ('mindspore', ['capture_marks'], 'hint_marks_mindspore'),
    ('mindspore', ['tiling_unknown'], 'hint_tiling'),
    (
      'msprof',
      [
        'capture_groups', 'capture_modules', 'capture_memory', 'capture_communication_marks', 'need_framework', 'need_gc',
        'need_environment', 'need_memory_steps'
      ],
      'hint_needs_a_framework'
    ),
    ('msprof', ['capture_device', 'need_steps', 'capture_shapes', 'capture_experts', 'need_level1', 'need_states', 'need_shapes'], 'hint_tasks_msprof'),
    ('msprof', ['capture_communication', 'capture_links', 'need_links', 'need_tasks', 'need_waits', 'need_collectives'], 'hint_links_msprof'),
    ('msprof', ['need_cores'], 'hint_cores_msprof'),
    ('msprof', ['capture_host_calls'], 'hint_calls_msprof'),
    ('msprof', ['capture_pipes', 'need_pipes'], 'hint_pipes_msprof'),
    ('msprof', ['capture_marks'], 'hint_marks_msprof'),
    ('msprof', ['capture_system'], 'hint_system_msprof'),
    ('msprof', ['level_0'], 'level_0_msprof'),
    ('msprof', ['no_step_marks'], 'no_step_marks_msprof'),
    ('msprof', ['tiling_unknown'], 'hint_tiling')
)

SELECT hint_key::VARCHAR AS hint_key, arg_max(fitting_key, source = 'first_look')::VARCHAR AS fitting_key
FROM (SELECT *, unnest(message_keys) AS hint_key FROM hints)
WHERE source IN (
  SELECT if(platform = 'gpu', 'gpu', profiler) FROM run_facts
  UNION ALL SELECT 'first_look' FROM read_problems WHERE message_key = 'trace_unread'
)
GROUP BY hint_key
