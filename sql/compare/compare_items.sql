-- Everything that two runs spent time or memory on, side by side, by section. Figures are means a step and rank.
-- Scope: pair
--
-- Sections, with their name and detail:
--   categories      kind of work
--   operators       outermost operator with a namespace, such as aten::linear; top_operators: child of the step
--   kernels         operator type and core; shapes: operator type and input shapes
--   modules         layer and pass, inner layers included; module_self: without them
--   communication   kind of operator and part (all, waiting, transfer); communication_tasks: kind and task
--   apis            host call and its kind, inner calls included; api_self: without them
--   memory          bytes allocated by each child of the step; memory_peaks: the highest level of each component
WITH compute AS (
  FROM _side_kernels WHERE NOT is_communication
),

layers AS (
  SELECT side, module, if(is_backward, 'backward', 'forward') AS pass, sum(weight * duration_ns) AS ns
  FROM compute WHERE module IS NOT NULL GROUP BY ALL
),

members AS (
  FROM (SELECT * REPLACE (coalesce(step, -1) AS step) FROM pair.collective_members)
  JOIN (SELECT side, rank, step, weight FROM _side_steps) USING (side, rank, step)
),

items(section, side, name, detail, calls, amount) AS (
  SELECT 'categories', side, category, NULL, weight, weight * duration_ns FROM compute
  UNION ALL
  SELECT 'operators', side, renamed(operator), NULL, any_value(weight), sum(weight * duration_ns)
  FROM compute WHERE operator IS NOT NULL GROUP BY side, rank, launch_thread, operator_ns, operator
  UNION ALL
  SELECT 'top_operators', side, renamed(name), NULL, calls, device_ns FROM _side_top_work
  UNION ALL
  SELECT 'kernels', side, renamed(op_type), core, weight, weight * duration_ns FROM compute
  UNION ALL
  SELECT 'shapes', side, op_type, input_shapes, weight, weight * duration_ns
  FROM compute QUALIFY count(input_shapes) OVER (PARTITION BY side) > 0
  UNION ALL
  SELECT 'modules', side, array_to_string(path[:level], '/'), pass, NULL, ns
  FROM (SELECT *, unnest(range(1, len(path) + 1)) AS level FROM (SELECT *, split(module, '/') AS path FROM layers))
  UNION ALL
  SELECT 'module_self', side, module, pass, NULL, ns FROM layers
  UNION ALL
  SELECT 'communication', side, kind, part, weight, weight * ns
  FROM (SELECT *, unnest(['all', 'waiting', 'transfer']) AS part, unnest([duration_ns, wait_ns, transfer_ns]) AS ns FROM members)
  UNION ALL
  SELECT 'communication_tasks', side, kind, tasks.name, weight, weight * tasks.duration_ns
  FROM pair.communication_tasks AS tasks JOIN members USING (side, rank, kernel_id)
  UNION ALL
  SELECT unnest(['apis', 'api_self']), side, renamed(name), kind, weight, weight * unnest([duration_ns, self_ns])
  FROM _side_calls WHERE kind NOT IN ('enqueue', 'dequeue')
  UNION ALL
  SELECT 'memory', side, renamed(name), NULL, calls, bytes FROM _side_top_work QUALIFY sum(bytes) OVER (PARTITION BY side) > 0
  UNION ALL
  SELECT 'memory_peaks', side, component, unnest(['allocated', 'reserved']), NULL, unnest([max(allocated_bytes), max(reserved_bytes)])
  FROM pair.memory_samples WHERE NOT is_module GROUP BY side, component
),

paired AS (
  SELECT
    section, name, detail,
    sum(calls) FILTER (side = 'base') AS base_calls,
    sum(calls) FILTER (side = 'new') AS new_calls,
    sum(amount) FILTER (side = 'base') AS base,
    sum(amount) FILTER (side = 'new') AS new
  FROM items
  WHERE amount IS NOT NULL
  GROUP BY ALL
),

judged AS (
  SELECT *, count(base) OVER in_section > 0 AND count(new) OVER in_section > 0 AS is_comparable
  FROM paired
  WINDOW in_section AS (PARTITION BY section, if(section = 'communication', detail, NULL))
)

SELECT
  section::VARCHAR AS section,  -- categories, operators, kernels, modules, communication, apis, memory, or a finer cut of one.
  name::VARCHAR AS name,  -- What is compared.
  detail::VARCHAR AS detail,  -- Its core, shapes, pass, part or kind, where the section has one.
  if(starts_with(section, 'memory'), 'bytes', 'ns')::VARCHAR AS unit,  -- ns or bytes.
  base::BIGINT AS base,  -- In a step of the base; NULL if it is not there.
  new::BIGINT AS new,  -- In a step of the new run.
  if(is_comparable, coalesce(new, 0) - coalesce(base, 0), NULL)::BIGINT AS change,  -- New less base.
  (new / nullif(base, 0))::DOUBLE AS ratio,  -- New over base.
  round(base_calls, 6)::DOUBLE AS base_calls,  -- Calls in a step of the base.
  round(new_calls, 6)::DOUBLE AS new_calls,  -- In a step of the new run.
  CASE
    WHEN NOT is_comparable THEN 'not recorded'
    WHEN base IS NULL THEN 'appeared'
    WHEN new IS NULL THEN 'vanished'
    ELSE 'both'
  END::VARCHAR AS presence  -- both, appeared or vanished; or not recorded, where one side has nothing of the section.
FROM judged
ORDER BY section, abs(change) DESC NULLS LAST, name, detail
