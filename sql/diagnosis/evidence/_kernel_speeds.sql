-- How much longer each rank takes than its sound peers in each operator type and step, and whether data can change that.
-- Needs: _kernel_paces
--
-- Data cannot change a dense kernel whose time is steady from step to step, or from peer to peer where there is one
-- step. Without shapes, that leaves the optimizer when lengths vary. Longer sequences lengthen both passes of
-- attention, so one pass alone that grows is fixed work too. Sound peers are those near the faster quarter over all
-- steps, which holds in groups of 2 and when most are slow; or a few that are far faster still.
WITH paces AS MATERIALIZED (
  SELECT
    paces.*, is_counted,
    -- A total is used only for a rank that has nothing better.
    op_type IS NOT NULL OR count(log_pace) FILTER (op_type IS NOT NULL) OVER (PARTITION BY paces.rank) = 0 AS is_used,
    log_pace - if(count(log_pace) OVER peers > 2, median(log_pace) OVER peers, 0) AS deviation,
    log_pace - lag(log_pace) OVER (peers ORDER BY log_pace) AS gap,
    count(log_pace) OVER peers AS compared
  FROM _kernel_paces AS paces
  JOIN step_facts AS facts ON facts.rank = paces.rank AND facts.step IS NOT DISTINCT FROM paces.step
  WINDOW peers AS (PARTITION BY peer_group, paces.peer_step, op_type, has_shapes)
),

scatters AS (
  SELECT
    peer_group, op_type, any_value(nature) AS nature, sum(total_ns) AS total_ns,
    -- The median change between two normal values is 0.95 of their standard deviation.
    coalesce(least(quantile_disc(raw_change, 0.5), quantile_disc(own_change, 0.5)) / 0.95, spread_of(quantile_disc(gap, 0.5), max(compared))) AS scatter
  FROM (
    SELECT *, abs(log_pace - lag(log_pace) OVER own) AS raw_change, abs(deviation - lag(deviation) OVER own) AS own_change
    FROM paces
    WHERE is_counted AND log_pace IS NOT NULL
    WINDOW own AS (PARTITION BY rank, op_type ORDER BY peer_step)
  )
  GROUP BY peer_group, op_type
),

steady_types AS (
  SELECT
    peer_group, op_type, scatter,
    coalesce(scatter <= greatest(
      getvariable('_steady_scatter'),
      getvariable('_steady_factor') * min(scatter) FILTER (share_so_far >= getvariable('_least_fixed_share')) OVER (PARTITION BY peer_group)
    ), true) OR op_type IS NULL AS is_steady
  FROM (
    SELECT *, sum(total_ns) FILTER (nature = 'dense' AND op_type IS NOT NULL) OVER (PARTITION BY peer_group ORDER BY scatter)
      / sum(total_ns) FILTER (op_type IS NOT NULL) OVER (PARTITION BY peer_group) AS share_so_far
    FROM scatters
  )
),

types AS MATERIALIZED (
  SELECT paces.*, scatter, coalesce(is_steady, true) AS is_steady
  FROM paces
  LEFT JOIN steady_types ON steady_types.peer_group = paces.peer_group AND steady_types.op_type IS NOT DISTINCT FROM paces.op_type
),

overall_paces AS (
  SELECT
    rank, peer_group, op_type IS NULL AS is_total, bool_or(has_shapes) AS has_shapes, any_value(cores) AS cores,
    sum(total_ns * log_pace) / sum(total_ns) AS log_pace
  FROM types
  LEFT JOIN _rank_cores USING (rank)
  WHERE is_counted AND is_steady AND nature = 'dense' AND log_pace IS NOT NULL
  GROUP BY ALL
),

-- One fast device among many is luck or less work, unless it has more cores. So it is among few that are mostly idle.
standings AS (
  SELECT
    *,
    log_pace - if(are_busy, quantile_disc(log_pace, 0.25) OVER peers, quantile_disc(log_pace, 0.5) OVER peers) AS behind,
    behind < -getvariable('_class_gap_share') AND (
      (has_shapes AND are_busy AND count(*) OVER peers <= getvariable('_devices_of_a_host')) OR cores > quantile_disc(cores, 0.5) OVER peers
    ) IS true AS is_faster_class
  FROM overall_paces, (SELECT median(own_computing_ns / step_ns) >= getvariable('_least_busy_share') AS are_busy FROM _peer_steps)
  WINDOW peers AS (PARTITION BY peer_group, is_total, has_shapes)
),

sound_ranks AS (
  SELECT rank, is_total, true AS is_sound
  FROM standings
  QUALIFY if(
    bool_or(is_faster_class) OVER (PARTITION BY peer_group, is_total, has_shapes), is_faster_class, behind <= getvariable('slow_kernel_share')
  )
),

excesses AS (
  SELECT
    types.*, is_sound,
    log_pace - coalesce(quantile_disc(log_pace, 0.5) FILTER (is_sound) OVER peers, quantile_disc(log_pace, 0.25) OVER peers) AS excess
  FROM types
  LEFT JOIN sound_ranks ON sound_ranks.rank = types.rank AND is_total = (op_type IS NULL)
  WINDOW peers AS (PARTITION BY peer_group, peer_step, op_type, has_shapes)
),

attention_passes AS (
  SELECT
    rank,
    avg(excess) FILTER (NOT is_backward) AS forward, avg(excess) FILTER (is_backward) AS backward,
    forward + backward IS NOT NULL AND least(forward, backward) < getvariable('_lone_pass_share') * greatest(forward, backward) AS is_one_pass
  FROM excesses
  WHERE is_counted AND nature = 'attention'
  GROUP BY rank
)

SELECT
  rank,
  step,
  peer_step,
  peer_group,
  is_counted,
  op_type,
  nature,
  has_shapes,
  total_ns,
  unlike_ns,
  excess::DOUBLE AS log_excess,
  job_log_pace::DOUBLE AS job_log_excess,
  scatter::DOUBLE AS scatter,  -- The standard deviation of `log_excess` in a sound step; NULL where nothing shows it.
  (is_steady AND (nature = 'dense' OR (nature = 'attention' AND is_one_pass IS true)))::BOOLEAN AS is_fixed_work,
  coalesce(is_sound, false)::BOOLEAN AS is_sound_rank
FROM excesses
LEFT JOIN attention_passes USING (rank)
WHERE is_used
