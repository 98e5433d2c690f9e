-- What a run's memory says, in sentences, as the summary and the report show them. Peaks are those of the fullest rank.
-- Needs: memory_peaks
WITH nearest AS (
  SELECT *, to_json(memory_headroom) AS facts FROM memory_headroom WHERE position = 1
),

pools AS (
  SELECT *, to_json(memory_peaks) AS facts, row_number() OVER (ORDER BY pool = 'HAL', pool ILIKE '%host%', peak_bytes DESC) AS place
  FROM memory_peaks
  WHERE peak_bytes > 0 AND rank = coalesce((SELECT rank FROM nearest), (SELECT arg_max(rank, peak_bytes) FROM memory_peaks))
  QUALIFY row_number() OVER (PARTITION BY pool ORDER BY peak_bytes DESC, process, device) = 1
),

whole_steps AS (
  SELECT coalesce(max(steps), 0) AS steps
  FROM (SELECT count(*) AS steps FROM (SELECT rank, process FROM memory_events WHERE ends_step UNION ALL SELECT rank, NULL FROM steps) GROUP BY rank, process)
),

remarks(place, topic, message_key, message_args) AS (
  SELECT 1, 'limit', 'memory_ran_out', facts FROM nearest WHERE ran_out
  UNION ALL FROM (SELECT 2, 'leak', 'memory_leak', message_args FROM _pool_leaks ORDER BY bytes DESC, rank LIMIT 1)
  UNION ALL SELECT 3, 'limit', if(share IS NULL, 'memory_fullest', 'memory_nearest'), facts FROM nearest
  UNION ALL SELECT 10 * place, 'peak', 'memory_peak', facts FROM pools WHERE place <= 4
  UNION ALL SELECT 11, 'peak', 'memory_reserved', facts FROM pools WHERE place = 1 AND fragmentation >= 0
  UNION ALL FROM (
    SELECT 12, 'peak', 'memory_holder', json_object('holder', concat_ws(', ', owner, operator), 'bytes', bytes)
    FROM memory_at_peak AS live
    JOIN pools ON place = 1 AND (live.rank, live.process, live.device, live.pool) IS NOT DISTINCT FROM (pools.rank, pools.process, pools.device, pools.pool)
    WHERE coalesce(owner, operator) IS NOT NULL ORDER BY bytes DESC, owner, operator LIMIT 1
  )
  UNION ALL
  SELECT 50, 'leak', if(steps >= 3, 'memory_no_leak', 'memory_too_few_steps'), json_object()
  FROM whole_steps WHERE NOT EXISTS (FROM _pool_leaks) AND EXISTS (FROM memory_lifetimes)
  UNION ALL
  SELECT 60, 'idle', 'memory_idle', json_object('blocks', count(*), 'bytes', sum(bytes)::BIGINT)
  FROM (SELECT DISTINCT rank, process, event_id, bytes FROM idle_memory) HAVING count(*) > 0
)

SELECT
  (row_number() OVER (ORDER BY place))::BIGINT AS position,  -- Order of reading, from 1.
  topic::VARCHAR AS topic,  -- limit, leak, peak or idle.
  message_key,
  message_args,
  render(message_key, message_args) AS message
FROM remarks
ORDER BY 1
