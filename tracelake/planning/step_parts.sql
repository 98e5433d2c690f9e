-- name: step_parts
-- Where a rank's step goes, in the parts that scale differently with the strategy.
-- Grain: rank. Each value is the median over the rank's whole steps.
--
-- The passes of the micro-batches run from the step's first matrix multiplication to its last;
-- compute outside that window is the optimizer's. A sweep over starts and ends gives each instant
-- to one part, compute first, so that hidden communication costs nothing.
WITH typed AS (
  SELECT
    rank, step, group_key, is_communication, start_ns, start_ns + duration_ns AS end_ns,
    lower(coalesce(op_type, name)) AS type,
    lower(name) AS name,
    NOT is_communication AND category LIKE '%matmul%' AS is_matmul
  FROM kernels
  LEFT JOIN (SELECT op_type AS known_type, category FROM kernel_kinds) ON known_type = coalesce(op_type, name)
  SEMI JOIN (FROM step_facts WHERE NOT is_cut) USING (rank, step)
),
windows AS (
  SELECT
    rank, step,
    row_number() OVER (ORDER BY rank, step) AS lane,
    min(start_ns) FILTER (is_matmul) AS first_ns,
    max(end_ns) FILTER (is_matmul) AS last_ns,
    max(end_ns) - min(start_ns) AS span_ns,
    count(*) FILTER (is_matmul) AS matmuls,
    count(*) FILTER (regexp_matches(type, 'flashattentionscore') AND type NOT LIKE '%grad%') AS forwards,
    count(*) FILTER (regexp_matches(type, 'flashattentionscore') AND type LIKE '%grad%') AS backwards
  FROM typed
  GROUP BY rank, step
  HAVING matmuls > 0
),
roles AS (
  SELECT rank, group_key, any_value(lower(role)) AS role FROM declared_groups GROUP BY ALL
),
classed AS (
  SELECT
    lane, start_ns, end_ns,
    CASE
      WHEN NOT is_communication THEN 'compute'
      WHEN is_p2p(name) THEN 'pipeline'
      WHEN regexp_matches(name, 'all_?to_?all') THEN 'expert'
      WHEN regexp_matches(role, '^dp|_dp|modulo') THEN 'gradient'
      WHEN regexp_matches(role, '^tp') THEN 'tensor'
      WHEN role IS NOT NULL THEN 'other'
      -- Without metadata: tensor parallelism communicates several times a layer and pass, gradients far less.
      WHEN count(*) OVER (PARTITION BY rank, step, group_key, is_communication) * 8 > matmuls AND $has_tp THEN 'tensor'
      ELSE 'gradient'
    END AS part
  FROM typed
  JOIN windows USING (rank, step)
  LEFT JOIN roles USING (rank, group_key)
),
-- Each part counts its running kernels in 12 bits of one weight, the parts that go first in the lowest.
intervals AS (
  SELECT lane, start_ns, end_ns, 1::BIGINT << 12 * (list_position(['compute', 'tensor', 'expert', 'pipeline', 'gradient'], part) - 1) AS weight
  FROM classed WHERE part <> 'other'
  UNION ALL
  SELECT lane, first_ns, last_ns, 1::BIGINT << 60 FROM windows
),
stretches AS (
  SELECT
    lane, duration_ns AS length_ns, weight >> 60 > 0 AS in_passes, (weight >> 48) % 4096 > 0 AS moves_gradients,
    CASE
      WHEN weight % (1::BIGINT << 12) > 0 THEN 'compute' WHEN weight % (1::BIGINT << 24) > 0 THEN 'tensor'
      WHEN weight % (1::BIGINT << 36) > 0 THEN 'expert' WHEN weight % (1::BIGINT << 48) > 0 THEN 'pipeline'
      ELSE 'idle'
    END AS part
  FROM sweep('intervals')
),
per_step AS (
  SELECT
    rank, step, forwards, backwards,
    sum(length_ns * (in_passes AND part = 'compute')::INT) AS compute_ns,
    sum(length_ns * (in_passes AND part = 'tensor')::INT) AS tensor_ns,
    sum(length_ns * (in_passes AND part = 'expert')::INT) AS expert_ns,
    sum(length_ns * (in_passes AND part = 'idle')::INT) AS idle_ns,
    sum(length_ns * (NOT in_passes AND part = 'compute')::INT) AS optimizer_ns,
    sum(length_ns * moves_gradients::INT) AS gradient_ns,
    sum(length_ns * (NOT in_passes AND part = 'idle' AND moves_gradients)::INT) AS exposed_gradient_ns
  FROM stretches JOIN windows USING (lane)
  GROUP BY rank, step, forwards, backwards
),
transfers AS (
  -- The end that arrives last does not wait, so the short calls are the transfer itself.
  SELECT quantile_disc(end_ns - start_ns, 0.15) AS transfer_ns FROM classed WHERE part = 'pipeline'
),
periods AS (
  -- From one step's passes to the next's, so that no idle time is missed; a lone step has only its span.
  SELECT coalesce(median(later.first_ns - windows.first_ns), median(windows.span_ns)) AS step_ns
  FROM windows
  LEFT JOIN windows AS later ON later.rank = windows.rank AND later.step = windows.step + 1
)
SELECT rank, median(COLUMNS(* EXCLUDE (rank, step))::DOUBLE) FROM per_step, transfers, periods GROUP BY rank
