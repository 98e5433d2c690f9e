-- The first sign of a spike, and of a NaN or infinity, in each step of each rank that the training monitor watched.
-- Scope: rank
-- Needs: training_statistics
--
-- A tensor's size is its norm, or else its largest magnitude. It spikes if it is several times the median of its last
-- 20 steps, and well above most of them. Weights and the optimizer's state start near 0 and grow, so they need more.
WITH sized AS (
  SELECT
    *,
    coalesce(norm, greatest(abs(max), abs(min))) AS size,
    (nans > 0 OR isnan(norm) OR isnan(mean) OR isnan(min) OR isnan(max) OR max = 'inf'::DOUBLE
      -- An input of minus infinity is a mask.
      OR (NOT is_incoming AND (isinf(norm) OR isinf(min)))) IS true AS is_nan,
    list_position(
      ['param_origin', 'activation', 'activation_grad', 'grad_unreduced', 'communication', 'grad_reduced', 'exp_avg', 'exp_avg_sq'],
      kind
    ) AS phase,
    kind LIKE 'param%' OR kind LIKE 'exp_avg%' AS is_state
  FROM training_statistics
),

history AS (
  SELECT
    rank, step, kind, name, virtual_stage,
    quantile_cont(max(size), [0.5, 0.8]) OVER earlier AS usual,
    count(*) OVER earlier AS steps
  FROM sized WHERE isfinite(size)
  GROUP BY rank, step, kind, name, virtual_stage
  WINDOW earlier AS (PARTITION BY rank, kind, name, virtual_stage ORDER BY step ROWS BETWEEN 20 PRECEDING AND 1 PRECEDING)
),

judged AS (
  SELECT
    sized.*,
    usual[1] AS usual_size,
    getvariable('spike_ratio') * CASE WHEN kind = 'activation' THEN 1 WHEN kind = 'exp_avg_sq' THEN 100 WHEN is_state THEN 10 ELSE 3 END AS needed,
    steps >= if(kind = 'activation', 2, 3) AND isfinite(size) AND usual[1] > 0
      AND size > needed * usual[1] AND size > needed / 1.5 * usual[2] AS is_spike,
    row_number() OVER (PARTITION BY rank, step, kind ORDER BY position) AS turn,
    -- What a rank's pass starts with comes from the data, or from another pipeline stage.
    is_incoming AND bool_and(is_incoming) OVER (PARTITION BY rank, step, kind, micro_step, virtual_stage ORDER BY position) AS is_handed_over
  FROM sized
  LEFT JOIN (SELECT * RENAME (virtual_stage AS chunk) FROM history) AS history USING (rank, step, kind, name)
  WHERE chunk IS NOT DISTINCT FROM virtual_stage OR steps IS NULL
)

SELECT
  rank,
  step,
  if(is_nan, 'nan', 'spike')::VARCHAR AS sign,
  kind,
  name,
  module,
  coalesce(phase, 9)::BIGINT AS phase,
  turn::BIGINT AS turn,
  is_handed_over::BOOLEAN AS is_handed_over,
  is_state::BOOLEAN AS is_state,
  size::DOUBLE AS size,
  usual_size::DOUBLE AS usual_size,
  (count(*) OVER (PARTITION BY rank, step, is_nan))::BIGINT AS tensors
FROM judged
WHERE is_nan OR is_spike
-- A module's own rows come in either order, and what it was given is the earlier.
QUALIFY row_number() OVER (PARTITION BY rank, step, is_nan ORDER BY phase, turn - 1.5 * (is_incoming AND kind = 'activation_grad')::INTEGER) = 1
