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

-- Of each pool, the rank where it is worst.
faults AS (
  SELECT *, row_number() OVER (ORDER BY kind = 'leak' DESC, bytes DESC, pool) AS turn
  FROM (FROM _pool_faults QUALIFY row_number() OVER (PARTITION BY pool, kind ORDER BY bytes DESC, rank) = 1)
  QUALIFY turn <= 2
),

unsteady AS (
  SELECT to_json(memory_growth) AS facts FROM memory_growth
  WHERE growth_bytes > getvariable('_notable_growth_share') * start_bytes AND pool != 'APP'
  ORDER BY growth_bytes DESC, rank, pool LIMIT 1
),

remarks(place, topic, message_key, message_args) AS (
  SELECT 1, 'limit', 'memory_ran_out', facts FROM nearest WHERE ran_out
  UNION ALL SELECT 1 + turn, kind, message_key, message_args FROM faults
  UNION ALL SELECT 4, kind, action_key, message_args FROM faults WHERE turn = 1
  UNION ALL SELECT 5, 'limit', if(share IS NULL, 'memory_fullest', 'memory_nearest'), facts FROM nearest
  UNION ALL SELECT 10 * place, 'peak', 'memory_peak', facts FROM pools WHERE place <= 4
  UNION ALL SELECT 11, 'peak', 'memory_reserved', facts FROM pools WHERE place = 1 AND fragmentation >= 0
  UNION ALL FROM (
    SELECT 12, 'peak', 'memory_holder', json_object('holder', concat_ws(', ', owner, operator), 'bytes', bytes)
    FROM memory_at_peak AS live
    JOIN pools ON place = 1 AND (live.rank, live.process, live.device, live.pool) IS NOT DISTINCT FROM (pools.rank, pools.process, pools.device, pools.pool)
    WHERE coalesce(owner, operator) IS NOT NULL ORDER BY bytes DESC, owner, operator LIMIT 1
  )
  UNION ALL
  SELECT
    50, 'leak',
    CASE
      WHEN NOT EXISTS (FROM memory_growth) THEN 'memory_too_few_steps'
      WHEN EXISTS (FROM input_gaps) THEN 'input_not_whole'
      WHEN ranks IS NOT NULL THEN 'memory_ranks_unjudged'
      WHEN EXISTS (FROM unsteady) THEN 'memory_unsteady'
      ELSE 'memory_no_leak'
    END,
    json_merge_patch(coalesce((FROM unsteady), json_object()), json_object('ranks', ranks))
  FROM (SELECT list(rank ORDER BY rank) AS ranks FROM ranks ANTI JOIN memory_growth USING (rank))
  WHERE NOT EXISTS (FROM faults)
  UNION ALL
  SELECT 60, 'idle', 'memory_idle', json_object('blocks', count(*), 'bytes', sum(bytes)::BIGINT)
  FROM (SELECT DISTINCT rank, process, event_id, bytes FROM idle_memory) HAVING count(*) > 0
)

SELECT
  (row_number() OVER (ORDER BY place))::BIGINT AS position,  -- Order of reading, from 1.
  topic::VARCHAR AS topic,  -- limit, leak, fragmentation, peak or idle.
  message_key,
  message_args,
  render(message_key, message_args) AS message
FROM remarks
ORDER BY 1
