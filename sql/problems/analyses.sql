-- Which analyses had their input, and for the others what to capture next time.
-- Grain: analysis
WITH checked(analysis, result, has_input, need) AS (
  VALUES
    ('steps', 'step_breakdown', EXISTS (FROM step_breakdown), 'capture_device'),
    ('operators', 'operator_ranking', EXISTS (FROM operator_ranking), 'capture_device'),
    ('communication', 'collectives', EXISTS (FROM communication_by_group), 'capture_communication'),
    ('links', 'communication_matrix', EXISTS (FROM communication_matrix), 'capture_links'),
    ('overlap', 'communication_by_group', EXISTS (FROM communication_by_group WHERE role IS NOT NULL), 'capture_groups'),
    ('host_calls', 'api_ranking', EXISTS (FROM api_ranking), 'capture_host_calls'),
    ('layers', 'module_operators', EXISTS (FROM module_operators), 'capture_modules'),
    ('flops', 'operator_work', EXISTS (FROM step_mfu), 'capture_shapes'),
    (
      'mfu', 'step_mfu', EXISTS (FROM step_mfu WHERE mfu IS NOT NULL),
      if(EXISTS (FROM step_mfu), 'capture_chip', 'capture_shapes')
    ),
    ('pipeline', 'pipeline_bubbles', EXISTS (FROM pipeline_bubbles), 'capture_pipeline'),
    ('experts', 'expert_loads', EXISTS (FROM expert_loads), 'capture_experts'),
    ('frequency', 'frequencies', EXISTS (FROM frequencies), 'capture_frequency'),
    ('marks', 'marked_regions', EXISTS (FROM marked_regions), 'capture_marks'),
    ('marked_communication', 'marked_communication', EXISTS (FROM marked_communication), 'capture_communication_marks')
),

worded AS (
  SELECT
    *,
    if(has_input, 'analysis_done', coalesce(fitting_key, need)) AS message_key,
    if(message_key = 'capture_chip', json_object('chips', chips), json_object('table', result))::VARCHAR AS message_args
  FROM checked
  LEFT JOIN _fitting_hints ON hint_key = need
  CROSS JOIN (SELECT list(soc ORDER BY soc) AS chips FROM known_chips() WHERE cube_cores > 0)
)

SELECT
  analysis::VARCHAR AS analysis,  -- Such as layers, mfu or pipeline.
  if(has_input, 'done', 'no_input')::VARCHAR AS state,  -- done, or no_input.
  result::VARCHAR AS table_name,  -- Where its result is.
  message_key,
  message_args,
  render(message_key, message_args) AS message
FROM worded
