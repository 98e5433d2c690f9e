-- Both sides' kernels in the steps compared, each with where it came from.
-- Scope: pair
--
-- A kernel's category is alike for NPUs and GPUs: a conversion that a matrix product launches is part of that product.
WITH kernels AS (
  SELECT * FROM pair.kernels LEFT JOIN pair.kernel_origins USING (side, run, rank, kernel_id)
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
  coalesce(op_type, name)::VARCHAR AS op_type,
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
