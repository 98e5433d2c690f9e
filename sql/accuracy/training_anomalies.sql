-- Each spike or outbreak of NaN that the training monitor saw, with the step, rank and layer where it began.
-- Grain: position
-- Needs: _training_signs
--
-- Signs that are at most 3 recorded steps apart are one event. It began at the earliest tensor of its first step, in
-- the order of a step's work. The optimizer remembers a spike, so later spikes of its state alone are no news.
WITH recorded AS (
  SELECT step, row_number() OVER (ORDER BY step) AS tick FROM (SELECT DISTINCT step FROM training_statistics)
),

signs AS (
  FROM _training_signs JOIN recorded USING (step)
  QUALIFY sign = 'nan' OR NOT is_state OR step = min(step) OVER ()
),

events AS (
  SELECT sign, tick, sum(is_new::INTEGER) OVER (PARTITION BY sign ORDER BY tick) AS event
  FROM (
    SELECT sign, tick, (tick - lag(tick) OVER (PARTITION BY sign ORDER BY tick) <= 3) IS NOT true AS is_new
    FROM (SELECT DISTINCT sign, tick FROM signs)
  )
),

origins AS (
  SELECT
    *,
    size / usual_size AS ratio,
    max(step) OVER same AS last_step,
    count(DISTINCT rank) OVER same AS ranks,
    sum(tensors) OVER same AS readings,
    (step >= first_gap) IS NOT true AS is_origin,
    CASE WHEN NOT is_origin THEN 'training_anomaly_seen' WHEN sign = 'nan' THEN 'training_nan' ELSE 'training_spike' END AS message_key
  FROM signs JOIN events USING (sign, tick), (SELECT min(coalesce(list_min(steps), -1)) AS first_gap FROM input_gaps)
  WINDOW same AS (PARTITION BY sign, event)
  QUALIFY row_number() OVER (same ORDER BY step, phase, is_handed_over, turn, ratio DESC, rank) = 1
),

worded AS (
  SELECT
    *,
    json_object(
      'step', step, 'rank', rank, 'name', name, 'kind', kind, 'reached', ranks, 'last_step', last_step,
      'size', if(sign = 'spike', size, NULL), 'usual', usual_size, 'ratio', if(sign = 'spike', ratio, NULL)
    ) AS message_args
  FROM origins
)

SELECT
  (row_number() OVER (ORDER BY sign, if(sign = 'spike', ratio, 0) DESC, step))::BIGINT AS position,  -- From 1: NaN first, then spikes by size.
  sign::VARCHAR AS kind,  -- spike, or nan for NaN and infinity.
  step,  -- The step at which it began.
  if(is_origin, rank, NULL)::BIGINT AS rank,  -- The rank on which it began; NULL if that may be in a part of the input that is missing.
  if(is_origin, module, NULL)::VARCHAR AS module,  -- The layer in which it began; NULL likewise.
  name::VARCHAR AS name,  -- The tensor.
  worded.kind::VARCHAR AS tensor_kind,  -- Its kind in `training_statistics`.
  size::DOUBLE AS size,  -- Its norm, or else its largest magnitude.
  usual_size::DOUBLE AS usual_size,  -- The median of that over earlier steps.
  last_step::BIGINT AS last_step,  -- The last step that shows it.
  ranks::BIGINT AS ranks,  -- How many ranks it reached.
  readings::BIGINT AS readings,  -- How many rows of `training_statistics` show it.
  message_key,
  message_args,
  render(message_key, message_args) AS message
FROM worded
ORDER BY 1
