-- Each pool's leaked blocks together, with where most of them come from.
-- Scope: rank
-- Needs: memory_leaks
WITH kept AS (
  SELECT
    *,
    -- The innermost frame that is not the framework's or the tracer's.
    list_filter(string_split(stack, chr(10)), lambda frame: NOT regexp_matches(frame, '/(torch|torch_npu|mindspore|msmemscope|msleaks)/|^$'))[1] AS frame,
    coalesce(nullif(concat_ws(', ', operator, frame), ''), owner, pool) AS origin,
    sum(bytes) OVER (PARTITION BY rank, pool, origin) AS of_origin
  FROM memory_leaks WHERE is_kept
)

SELECT
  rank,
  pool,
  sum(bytes)::BIGINT AS bytes,
  count(DISTINCT step)::BIGINT AS steps,
  json_object(
    'rank', rank, 'pool', pool, 'blocks', count(*), 'bytes', sum(bytes)::BIGINT, 'steps', list(DISTINCT step ORDER BY step),
    'origin', arg_max(origin, (of_origin, origin))
  )::VARCHAR AS message_args
FROM kept
GROUP BY rank, pool
