-- Pipeline stages that compute longer than the others, on all of their ranks alike.
-- Grain: stage
-- Needs: stage_loads
SELECT
  stage,
  ranks,
  computing_ns,
  normal_ns,
  own.lost_ns::BIGINT AS lost_ns,  -- How much sooner the capture would have ended had it been like the median stage.
  (SELECT lost_ns FROM what_if WHERE suspect = 'stage_balance')::BIGINT AS balanced_gain_ns,  -- The same, had the work been spread evenly.
  (
    SELECT list(computing_ns ORDER BY stage)
    FROM (SELECT unnest(range(max(stage) + 1)) AS stage FROM stage_loads) LEFT JOIN stage_loads USING (stage)
  )::BIGINT[] AS stage_computing_ns,  -- Every stage's computing in a step, from stage 0; NULL for one not captured.
  if(2 * (kernel_ratio - 1) > computing_ns / normal_ns - 1, 'stage_slower', if(stages = 2, 'stage_heavier_of_two', 'stage_heavier'))
    AS message_key,
  json_object(
    'stage', stage, 'ranks', ranks, 'computing', computing_ns, 'normal', normal_ns,
    'excess', round(computing_ns / nullif(normal_ns, 0) - 1, 4)
  ) AS message_args,
  render(message_key, message_args) AS message
FROM (SELECT *, count(*) OVER () AS stages FROM stage_loads)
LEFT JOIN what_if AS own ON suspect = 'stage' AND subject = stage::VARCHAR
WHERE is_heavy
ORDER BY own.lost_ns DESC NULLS LAST, stage
