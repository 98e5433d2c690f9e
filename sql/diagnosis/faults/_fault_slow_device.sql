-- Devices that take longer than their peers over work that data cannot change.
-- Needs: _device_speeds
-- Feeds: faults
--
-- If nearly all fixed work is slow, the other kernels are taken to be as slow, unless their own times refute that.
-- Without shapes, more work looks the same, and is what it is if attention or the experts grew far more than the rest.
WITH steps AS MATERIALIZED (
  SELECT speeds.*, is_counted, step_ns, own_computing_ns, peer_group, own_computing_ns * (1 - exp(-log_excess)) AS extra_ns
  FROM _device_speeds AS speeds
  JOIN _peer_steps AS cells ON cells.rank = speeds.rank AND cells.step IS NOT DISTINCT FROM speeds.step
),

tests AS MATERIALIZED (
  SELECT
    rank, peer_group, bool_or(has_shapes) AS has_shapes, count(*) AS step_count, pooled_excess > pooled_limit AS is_steady,
    -- A blip in a long capture names nobody, unless it is large.
    sum(extra_ns) FILTER (log_excess > step_limit) > getvariable('_least_fault_share') * sum(own_computing_ns)
      OR bool_or(log_excess > step_limit AND extra_ns > getvariable('_large_blip_share') * step_ns) AS has_bad_steps,
    if(is_steady OR has_bad_steps IS NOT true, pooled_excess, max(log_excess)) AS measured,
    if(is_steady OR has_bad_steps IS NOT true, pooled_limit, step_limit) AS threshold
  FROM steps
  WHERE is_counted AND pooled_excess IS NOT NULL
  GROUP BY rank, peer_group, pooled_excess, pooled_limit, step_limit
),

-- A cut step of a steadily slow device is taken to be like its whole ones.
slow_steps AS MATERIALIZED (
  SELECT steps.*, if(is_counted OR steps.has_shapes, coalesce(log_excess, pooled_excess), pooled_excess) AS slowness
  FROM steps
  JOIN tests USING (rank)
  WHERE measured > threshold AND slowness > if(is_steady, least_excess / 2, step_limit)
),

types AS MATERIALIZED (
  SELECT
    speeds.rank, speeds.step, op_type, nature, total_ns, scatter, slowness, slow_steps.is_counted,
    if(is_stage_slow, job_log_excess, speeds.log_excess) AS excess,
    is_fixed_work AND excess IS NOT NULL AS is_fixed,
    avg(excess) OVER (PARTITION BY speeds.rank, op_type) > avg(slowness) OVER (PARTITION BY speeds.rank) / 2 AS is_slow
  FROM _kernel_speeds AS speeds
  JOIN slow_steps ON slow_steps.rank = speeds.rank AND slow_steps.step IS NOT DISTINCT FROM speeds.step
),

patterns AS (
  SELECT
    rank, avg(slowness) AS usual_slowness, bool_or(op_type IS NOT NULL) AS has_kernels,
    sum(total_ns * excess) FILTER (is_fixed AND nature = 'dense') / sum(total_ns) FILTER (is_fixed AND nature = 'dense') AS dense_excess,
    sum(total_ns * excess) FILTER (nature = 'attention') / sum(total_ns) FILTER (nature = 'attention' AND excess IS NOT NULL) AS attention_excess,
    sum(total_ns) FILTER (is_fixed) / sum(total_ns) FILTER (nature = 'dense') AS fixed_share,
    bool_or(nature = 'attention' AND is_fixed AND is_slow) AS is_one_pass_slow,
    sum(total_ns) FILTER (is_fixed AND is_slow) >= getvariable('_whole_device_share') * sum(total_ns) FILTER (is_fixed)
      AND count(DISTINCT op_type) FILTER (is_fixed AND NOT is_slow) <= count(DISTINCT op_type) FILTER (is_fixed AND is_slow)
      AND coalesce(
        sum(total_ns * (excess - slowness / 2 + beyond_chance(1) * coalesce(scatter, 0))) FILTER (NOT is_fixed AND nature <> 'expert') > 0, true
      ) AS is_whole_device
  FROM types
  GROUP BY rank
),

expert_times AS (
  SELECT rank, ln(sum(total_ns) / quantile_disc(sum(total_ns), 0.25) OVER (PARTITION BY peer_group)) AS expert_excess
  FROM _kernel_speeds
  WHERE nature = 'expert' AND is_counted
  GROUP BY rank, peer_group
),

parts AS MATERIALIZED (
  SELECT
    rank, step, op_type,
    total_ns * (1 - exp(-CASE WHEN is_fixed AND is_counted AND is_slow THEN excess WHEN is_fixed AND is_slow THEN avg(excess) OVER (PARTITION BY rank, op_type) WHEN is_whole_device AND NOT is_fixed THEN slowness END)) AS excess_ns
  FROM types
  JOIN patterns USING (rank)
  QUALIFY excess_ns > 0
),

slowest_types AS (
  SELECT rank, list(op_type ORDER BY excess_ns DESC, op_type)[:3] AS operators
  FROM (SELECT rank, op_type, sum(excess_ns) AS excess_ns FROM parts WHERE op_type IS NOT NULL GROUP BY ALL)
  GROUP BY rank
),

clocks AS (
  SELECT rank, avg(mhz) AS mhz, avg(normal_mhz) AS normal_mhz, 2 * count_if(has_clock_dropped) > count(*) AS has_clock_dropped
  FROM slow_steps
  GROUP BY rank
),

sound_cores AS (
  SELECT peer_group, min(cores) AS normal_cores
  FROM _rank_cores
  JOIN (SELECT DISTINCT rank, peer_group FROM _kernel_speeds WHERE is_sound_rank) USING (rank)
  GROUP BY peer_group
),

verdicts AS (
  SELECT
    *,
    CASE
      WHEN has_clock_dropped THEN 'clock'
      WHEN cores < normal_cores THEN 'device_class'
      WHEN is_whole_device THEN 'kernels'
      ELSE 'some_kernels'
    END AS detail,
    CASE
      WHEN measured <= threshold OR has_shapes OR detail IN ('clock', 'device_class') THEN NULL
      WHEN attention_excess > getvariable('_longer_input_factor') * dense_excess AND fixed_share > 0.5 AND NOT is_one_pass_slow THEN 'more_work'
      WHEN expert_excess > getvariable('_expert_load_factor') * usual_slowness THEN 'more_work'
    END AS excuse
  FROM tests
  LEFT JOIN patterns USING (rank)
  LEFT JOIN expert_times USING (rank)
  LEFT JOIN slowest_types USING (rank)
  LEFT JOIN clocks USING (rank)
  LEFT JOIN _rank_cores USING (rank)
  LEFT JOIN sound_cores USING (peer_group)
)

SELECT
  rank,
  step,
  'compute'::VARCHAR AS cause,
  (exp(measured) - 1)::DOUBLE AS measured,
  (exp(threshold) - 1)::DOUBLE AS threshold,
  'share'::VARCHAR AS unit,
  excuse::VARCHAR AS excuse,
  'kernel'::VARCHAR AS slows,
  op_type::VARCHAR AS name,
  excess_ns::BIGINT AS excess_ns,
  detail::VARCHAR AS detail,
  operators[1]::VARCHAR AS culprit,
  CASE
    WHEN detail = 'clock' THEN 'slow_clock'
    WHEN detail = 'device_class' THEN 'slow_class'
    WHEN NOT has_kernels THEN 'slower_in_summary'
    WHEN detail = 'some_kernels' THEN 'slow_some_kernels'
    WHEN has_shapes THEN 'slower_kernels'
    ELSE 'slower_without_shapes'
  END AS message_key,
  json_object(
    'excess', round(exp(usual_slowness) - 1, 4), 'operators', coalesce(operators, []), 'mhz', round(coalesce(mhz, 0)),
    'normal_mhz', round(coalesce(normal_mhz, 0)), 'cores', cores, 'normal_cores', normal_cores
  ) AS message_args,
  CASE
    WHEN detail = 'clock' THEN 'fix_clock'
    WHEN detail = 'device_class' THEN 'fix_device_class'
    WHEN has_shapes AND NOT is_one_pass_slow IS true THEN 'fix_slow_device'
    ELSE 'fix_maybe_more_work'
  END::VARCHAR AS action_key
FROM verdicts
LEFT JOIN parts USING (rank)
