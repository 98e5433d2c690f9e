-- What to try on each profiled launch, the most promising first.
-- Grain: launch, position
-- Needs: operator_profiles
--
-- Idle and uneven cores come first, since they cost time whatever a core does. Then comes what fits the busiest pipe.
WITH copies AS (
  -- The profile gives a path's use over the whole launch; this is its use while the pipe works.
  SELECT
    launch, pipe AS busiest_pipe, weighted_avg(active_gb_per_s, bytes) AS copy_gb_per_s,
    weighted_avg(usage * active_gb_per_s / gb_per_s, bytes) AS path_share
  FROM operator_paths
  WHERE path IN ('gm_to_l1', 'gm_to_ub', 'ub_to_gm', 'l0c_to_gm') AND active_gb_per_s > 0 AND usage > 0
    AND (launch, starts_with(core, 'cube')) IN (SELECT launch, slowest_kind = 'cube' FROM operator_profiles)
  GROUP BY launch, pipe
),

conflicts AS (
  SELECT launch, avg(value) AS conflict_share FROM operator_counters WHERE counter = 'vec_total_cflt_ratio' GROUP BY launch
),

launches AS (
  SELECT
    launch, duration_ns, blocks, imbalance, slowest_block, busiest_pipe, pipe_share, l2_hit_rate, bound, roof_share,
    copy_gb_per_s, path_share, conflict_share,
    if(op_type = 'vector', vector_cores, cube_cores) AS cores,
    duration_ns < getvariable('_short_launch_ns') AS is_short
  FROM operator_profiles
  LEFT JOIN _launch_bounds USING (launch)
  LEFT JOIN copies USING (launch, busiest_pipe)
  LEFT JOIN conflicts USING (launch)
  LEFT JOIN (SELECT cube_cores, vector_cores FROM chips LIMIT 1) ON true
),

advised AS (
  SELECT
    launch,
    to_json(launches)::VARCHAR AS message_args,
    list_filter(if(is_short, ['short'], [
      CASE WHEN blocks < getvariable('_used_cores_share') * cores THEN 'idle_cores' WHEN cores IS NULL AND blocks < getvariable('_few_cores') THEN 'few_blocks' END,
      CASE WHEN imbalance > getvariable('core_imbalance_share') THEN 'uneven_cores' END,
      CASE WHEN path_share < getvariable('_slow_path_share') AND coalesce(roof_share, 0) < getvariable('_slow_path_share') THEN 'slow_copies' END,
      CASE WHEN busiest_pipe = 'vector' AND conflict_share >= getvariable('_conflict_share') THEN 'conflicts' END,
      CASE
        WHEN bound = 'scalar' THEN 'scalar'
        WHEN bound = 'latency' THEN 'overlap'
        WHEN bound = 'compute' THEN if(busiest_pipe = 'vector', 'vector', 'cube')
        WHEN bound = 'memory' AND busiest_pipe IN ('mte3', 'fixpipe') THEN 'stores'
        WHEN bound = 'memory' AND busiest_pipe = 'mte1' THEN 'l1_reuse'
        WHEN bound = 'memory' THEN if(l2_hit_rate < getvariable('_low_hit_rate'), 'missed_loads', 'loads')
      END
    ]), lambda advice: advice IS NOT NULL) AS advices
  FROM launches
)

SELECT
  launch,
  position::BIGINT AS position,  -- From 1.
  advice::VARCHAR AS advice,  -- short, idle_cores, few_blocks, uneven_cores, slow_copies, conflicts, scalar, overlap, vector, cube, stores, l1_reuse, loads or missed_loads.
  ('try_' || advice)::VARCHAR AS message_key,  -- Its message in the catalogue.
  message_args::VARCHAR AS message_args,  -- That message's arguments, as JSON.
  render('try_' || advice, message_args)::VARCHAR AS message  -- What to try and why, in English.
FROM advised, unnest(advices) WITH ORDINALITY AS _(advice, position)
ORDER BY launch, position
