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
    NOT is_communication AND regexp_matches(name, '(?i)matmul|gemm|addmm') AS is_matmul
  FROM kernels
  WHERE run = $run AND step IS NOT NULL
),
windows AS (
  SELECT
    rank, step,
    min(start_ns) FILTER (is_matmul) AS first_ns,
    max(end_ns) FILTER (is_matmul) AS last_ns,
    max(end_ns) - min(start_ns) AS span_ns,
    count(*) FILTER (is_matmul) AS matmuls,
    count(*) FILTER (regexp_matches(type, 'flashattentionscore') AND type NOT LIKE '%grad%') AS forwards,
    count(*) FILTER (regexp_matches(type, 'flashattentionscore') AND type LIKE '%grad%') AS backwards
  FROM typed
  GROUP BY rank, step
  -- A step that the capture cut off has fewer kernels than the others.
  QUALIFY matmuls > 0 AND matmuls >= 0.97 * max(matmuls) OVER (PARTITION BY rank)
),
roles AS (
  SELECT rank, group_key, any_value(lower(role)) AS role FROM declared_groups WHERE run = $run GROUP BY ALL
),
classed AS (
  SELECT
    rank, step, start_ns, end_ns,
    CASE
      WHEN NOT is_communication THEN 'compute'
      WHEN regexp_matches(name, 'send|recv|receive') THEN 'pipeline'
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
edges AS (
  SELECT rank, step, part, start_ns AS time_ns, 1 AS change FROM classed
  UNION ALL
  SELECT rank, step, part, end_ns, -1 FROM classed
),
stretches AS (
  SELECT
    rank, step, time_ns,
    lead(time_ns) OVER sweep - time_ns AS length_ns,
    sum(CASE WHEN part = 'gradient' THEN change ELSE 0 END) OVER sweep > 0 AS moves_gradients,
    CASE
      WHEN sum(CASE WHEN part = 'compute' THEN change ELSE 0 END) OVER sweep > 0 THEN 'compute'
      WHEN sum(CASE WHEN part = 'tensor' THEN change ELSE 0 END) OVER sweep > 0 THEN 'tensor'
      WHEN sum(CASE WHEN part = 'expert' THEN change ELSE 0 END) OVER sweep > 0 THEN 'expert'
      WHEN sum(CASE WHEN part = 'pipeline' THEN change ELSE 0 END) OVER sweep > 0 THEN 'pipeline'
      ELSE 'idle'
    END AS part
  FROM edges
  WINDOW sweep AS (PARTITION BY rank, step ORDER BY time_ns, change ROWS UNBOUNDED PRECEDING)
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
  FROM (
    SELECT *, time_ns >= first_ns AND time_ns < last_ns AS in_passes FROM stretches JOIN windows USING (rank, step)
  )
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
