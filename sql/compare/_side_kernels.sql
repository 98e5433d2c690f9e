-- Both sides' kernels in the steps compared, each with where it came from.
-- Scope: pair
--
-- A kernel's category is alike for NPUs and GPUs: a conversion that a matrix product launches is part of that product.
-- A GPU kernel's type is its operator, or its function where none was recorded, as in a graph. A function that the
-- sides type differently goes by its own name on both.
WITH kernels AS (
  SELECT * FROM pair.kernels LEFT JOIN pair.kernel_origins USING (side, run, rank, kernel_id)
),

gpu_functions AS (
  SELECT
    side, name, regexp_extract(replace(name, '(anonymous namespace)::', ''), '^(?:void )?(?:[\w:]*::)?(\w+)', 1) AS function,
    total_ns, if(op_type = function, total_ns, 0) AS untyped_ns
  FROM (
    SELECT side, name, op_type, sum(duration_ns) AS total_ns
    FROM (SELECT * REPLACE (coalesce(step, -1) AS step) FROM pair.kernels WHERE core = 'GPU')
    SEMI JOIN _side_steps USING (side, rank, step)
    GROUP BY ALL
  )
),

retyped AS (
  SELECT DISTINCT name, function
  FROM gpu_functions
  SEMI JOIN (
    SELECT function
    FROM (SELECT function, sum(untyped_ns) / nullif(sum(total_ns), 0) AS share FROM gpu_functions GROUP BY side, function)
    GROUP BY function
    HAVING max(share) - min(share) > getvariable('_retyped_share')
  ) USING (function)
),

kinds_of_work AS (
  SELECT
    kernels.* REPLACE (coalesce(step, -1) AS step),
    coalesce(
      if(own.nature <> 'dense' OR own.category = 'tensor move', own.category, NULL), launcher.category, own.category,
      CASE WHEN core IN ('AI_CORE', 'MIX_AIC') THEN 'other cube' WHEN core = 'AI_CPU' THEN 'AI CPU' ELSE 'vector' END
    ) AS work,
    if(kernels.is_backward OR own.is_backward OR launcher.is_backward, ', backward', ', forward') AS pass
  FROM kernels
  LEFT JOIN pair.kernel_kinds AS own ON own.side = kernels.side AND own.op_type = coalesce(kernels.op_type, name)
  LEFT JOIN pair.kernel_kinds AS launcher ON launcher.side = kernels.side AND launcher.op_type = operator
)

SELECT
  side::VARCHAR AS side,
  rank,
  step,
  weight,
  is_communication,
  coalesce(function, op_type, name)::VARCHAR AS op_type,
  core,
  input_shapes,
  (work || if(work IN ('attention', 'convolution'), pass, ''))::VARCHAR AS category,
  operator,
  operator_ns,
  is_backward,
  module,
  launch_thread,
  launch_ns,
  duration_ns
FROM kinds_of_work
JOIN _side_steps USING (side, rank, step)
LEFT JOIN retyped USING (name)
