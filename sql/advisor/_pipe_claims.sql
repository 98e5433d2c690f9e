-- Each kernel group's busiest pipe, and the time saved if that pipe were kept busy enough. Four rules share these out.
-- Needs: _kernel_groups
WITH judged AS (
  SELECT
    *,
    pipe_share >= getvariable('advice_pipe_share') AS is_bound,
    -- Scalar work only steers the other pipes, so a kernel that it fills is judged by them.
    if(is_bound AND pipe = 'scalar', coalesce(list_max(pipe_ns[:2] || pipe_ns[4:]), 0) / core_ns, pipe_share) AS useful_share,
    CASE
      WHEN nature = 'attention' THEN 'attention'
      WHEN category = 'matmul' AND core IS DISTINCT FROM 'AI_VECTOR_CORE' THEN 'cube'
      WHEN core IN ('AI_VECTOR_CORE', 'MIX_AIV') THEN 'vector'
      ELSE 'other'
    END AS family
  FROM _kernel_groups
  JOIN kernel_kinds USING (op_type)
  WHERE pipe_share IS NOT NULL AND total_ns >= 1000 * getvariable('advice_kernel_us') * calls
    AND category IS DISTINCT FROM 'conversion' AND nature <> 'meeting'
)

SELECT
  rank, op_type::VARCHAR AS subject, budget, pool, calls, total_ns, input_shapes, input_types, input_formats, pipe,
  family::VARCHAR AS family,
  is_bound::BOOLEAN AS is_bound,
  nullif(greatest(total_ns * (1 - useful_share / getvariable('advice_pipe_share')), 0), 0)::BIGINT AS saved_ns,
  if(is_bound, 'advice_bound', 'advice_unbound') AS message_key,
  json_object('pipe', pipe, 'busy', round(pipe_share, 3), 'shapes', coalesce(left(input_shapes, 60), '?')) AS message_args
FROM judged
-- A kernel that keeps its own arithmetic busy is as good as it gets.
WHERE if(is_bound, coalesce(list_max(pipe_ns[:2]), 0) < getvariable('advice_pipe_share') * core_ns, pipe_share < getvariable('advice_low_pipe_share'))
