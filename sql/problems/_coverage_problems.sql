-- What the capture as a whole lacks, and what had to be assumed for it.
-- Feeds: noticed_problems
-- A server has no marks to give, so it is not told to.
WITH stepless AS (
  SELECT
    rank,
    count(step) > 0 AS has_steps,
    rank IN (SELECT rank FROM metadata WHERE ends_with(key, '.activities') AND NOT contains(value, 'CPU'))
      OR rank IN (SELECT rank FROM rank_facts WHERE profiler = 'kineto' EXCEPT SELECT rank FROM _call_totals WHERE kind <> 'api') AS lacks_cpu
  FROM step_facts
  GROUP BY rank
  HAVING (count(step) = 0 OR bool_or(is_inferred)) AND count(phase) = 0
),

noticed(message_key, message_args) AS (
  SELECT 'ranks_missing', json_object('ranks', list(rank), 'count', count(*), 'captured', (SELECT count(*) FROM ranks))
  FROM missing_ranks HAVING count(*) > 0
  UNION ALL
  SELECT 'level_0', json_object('ranks', list(rank)) FROM ranks WHERE level = 0 HAVING count(*) > 0
  UNION ALL
  SELECT
    if(has_steps, if(lacks_cpu, 'steps_inferred_without_cpu', 'steps_inferred'), if(lacks_cpu, 'no_step_marks_without_cpu', 'no_step_marks')),
    json_object('ranks', list(rank))
  FROM stepless GROUP BY has_steps, lacks_cpu
  UNION ALL
  SELECT 'no_communication', json_object()
  WHERE (SELECT count(DISTINCT rank) FROM step_times) > 1 AND NOT EXISTS (FROM step_times WHERE communication_ns > 0)
    AND NOT EXISTS (FROM _meetings WHERE is_whole)
  UNION ALL
  SELECT 'soc_unknown', json_object('soc', any_value(soc), 'known', (SELECT list(soc ORDER BY soc) FROM known_chips() WHERE cube_cores > 0))
  FROM chips WHERE trim(getvariable('soc')) <> '' AND peak_tflops IS NULL HAVING count(*) > 0
  UNION ALL
  SELECT 'members_assumed', json_object('group', group_id, 'ranks', members) FROM groups WHERE basis = 'assumed'
  UNION ALL
  SELECT 'members_unknown', json_object('group', group_id, 'count', size - len(captured_ranks))
  FROM groups WHERE basis = 'partial'
)

SELECT NULL AS rank, coalesce(fitting_key, message_key) AS message_key, message_args
FROM noticed
LEFT JOIN _fitting_hints ON hint_key = message_key
