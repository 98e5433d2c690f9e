-- Each pool that leaks or fragments, with where most of the leaked blocks come from.
-- Scope: rank
-- Needs: memory_levels
--
-- The level decides. A pool leaks if its use grows steadily, or if it keeps blocks of steps in which it grew.
WITH steady AS (
  FROM memory_growth WHERE is_steady
  QUALIFY row_number() OVER (PARTITION BY rank, pool ORDER BY kind = 'leak' DESC, growth_bytes DESC, process, device) = 1
),

kept AS (
  SELECT rank, pool, step, bytes, operator, owner, stack
  FROM memory_leaks AS blocks
  WHERE is_kept AND (
    SELECT sum(growth_bytes) FROM memory_steps AS pools
    WHERE pools.rank = blocks.rank AND pools.pool = blocks.pool AND pools.process IS NOT DISTINCT FROM blocks.process
      AND pools.step >= blocks.step
  ) > 0
),

-- A block that a larger one replaces in every step is never kept for long. The last such is still there.
latest AS (
  SELECT blocks.rank, blocks.pool, step, bytes, operator, owner, stack
  FROM memory_lifetimes AS blocks
  JOIN steady ON steady.rank = blocks.rank AND steady.pool = blocks.pool AND steady.process IS NOT DISTINCT FROM blocks.process
  WHERE kind = 'leak' AND step > first_step AND step <= last_step AND (released_at IS NULL OR released_step > last_step)
),

origins AS (
  SELECT
    *,
    -- The innermost frame that is not the framework's or the tracer's.
    list_filter(string_split(stack, chr(10)), lambda frame: NOT regexp_matches(frame, '/(torch|torch_npu|mindspore|msmemscope|msleaks)/|^$'))[1] AS frame,
    coalesce(nullif(concat_ws(', ', operator, frame), ''), owner, pool) AS origin,
    sum(bytes) OVER (PARTITION BY rank, pool, is_kept, origin) AS of_origin
  FROM (SELECT *, true AS is_kept FROM kept UNION ALL SELECT *, false FROM latest)
),

blocks AS (
  SELECT
    rank, pool, is_kept, count(*) AS blocks, sum(bytes)::BIGINT AS bytes, list(DISTINCT step ORDER BY step) AS steps,
    arg_max(origin, (of_origin, origin)) AS origin
  FROM origins
  GROUP BY ALL
),

-- Kept blocks tell the story where they are most of the growth.
faults AS (
  SELECT
    *,
    is_kept AND (kind IS DISTINCT FROM 'leak' OR bytes >= getvariable('_late_growth_share') * growth_bytes) AS is_told_by_blocks
  FROM steady
  FULL JOIN blocks USING (rank, pool)
  QUALIFY row_number() OVER (PARTITION BY rank, pool ORDER BY is_told_by_blocks DESC NULLS LAST, is_kept) = 1
)

SELECT
  rank,
  pool,
  if(is_told_by_blocks, 'leak', kind)::VARCHAR AS kind,
  if(is_told_by_blocks, bytes, growth_bytes)::BIGINT AS bytes,
  ((faults.kind = 'leak' OR len(steps) > 1) IS true)::BOOLEAN AS is_grave,
  CASE
    WHEN is_told_by_blocks THEN 'memory_leak'
    WHEN faults.kind = 'fragmentation' THEN 'memory_fragmentation'
    ELSE if(origin IS NULL OR origin = pool, 'memory_use_grows', 'memory_blocks_grow')
  END AS message_key,
  json_object(
    'rank', rank, 'pool', pool, 'blocks', blocks, 'bytes', faults.bytes, 'steps', steps, 'origin', origin,
    'step_growth', step_growth_bytes, 'start', start_bytes, 'end', end_bytes, 'first_step', first_step, 'last_step', last_step
  )::VARCHAR AS message_args,
  CASE
    WHEN is_told_by_blocks THEN 'fix_memory_leak'
    WHEN faults.kind = 'leak' THEN if(pool IN ('APP', 'HAL'), 'fix_memory_outside_pools', 'fix_memory_growth')
    WHEN pool = 'PTA' AND rank NOT IN (
      SELECT rank FROM rank_facts WHERE platform = 'gpu'
      UNION ALL
      SELECT rank FROM metadata WHERE key = 'ENV_VARIABLES.PYTORCH_NPU_ALLOC_CONF' AND regexp_matches(value, 'expandable_segments: *True')
    ) THEN 'fix_fragmentation'
    ELSE 'fix_fragmentation_by_shapes'
  END::VARCHAR AS action_key
FROM faults
