-- How much longer each device takes over fixed work in each step and over all of them, and how much chance allows.
-- Grain: rank, step
-- Needs: _kernel_speeds
--
-- Noise shrinks with the number of steps, and a slow chip does not. A stage whose every rank is slower than other stages
-- at equal shapes has slow devices if their clock dropped, or if they can be one host that has no sound rank.
WITH sums AS (
  SELECT
    rank, step, bool_or(has_shapes) AS has_shapes, sum(total_ns) AS total_ns, sum(unlike_ns) / sum(total_ns) AS unlike_share,
    sum(total_ns) FILTER (is_fixed_work AND log_excess IS NOT NULL) AS fixed_ns,
    ln(fixed_ns / sum(total_ns / exp(log_excess)) FILTER (is_fixed_work)) AS peer_excess,
    ln(sum(total_ns) FILTER (nature = 'dense' AND job_log_excess IS NOT NULL)
      / sum(total_ns / exp(job_log_excess)) FILTER (nature = 'dense')) AS job_excess
  FROM _kernel_speeds
  GROUP BY rank, step
),

steps AS (
  SELECT
    cells.rank, cells.step, peer_step, peer_group, is_counted, step_ns, sums.* EXCLUDE (rank, step), mhz, host, device,
    -quantile_disc(-mhz, 0.25) OVER (PARTITION BY peer_step) AS normal_mhz,
    coalesce(mhz < getvariable('_dropped_clock_share') * normal_mhz, false) AS has_clock_dropped,
    min(job_excess) OVER (PARTITION BY coalesce(host, cells.rank::VARCHAR), peer_step) AS host_excess
  FROM _peer_steps AS cells
  JOIN rank_hosts USING (rank)
  LEFT JOIN sums ON sums.rank = cells.rank AND sums.step IS NOT DISTINCT FROM cells.step
  LEFT JOIN _step_clocks AS clocks ON clocks.rank = cells.rank AND clocks.step IS NOT DISTINCT FROM cells.step
),

stages AS (
  SELECT
    peer_group, peer_step,
    min(job_excess) > getvariable('_slow_stage_kernel_share') AND (
      bool_and(has_clock_dropped) OR count(*) = 1 OR (
        count(DISTINCT host) <= 1 AND count(DISTINCT device) = count(device) AND count(*) <= getvariable('_devices_of_a_host')
        AND min(host_excess) > getvariable('slow_kernel_share')
      )
    ) IS true AS is_stage_slow
  FROM steps
  GROUP BY ALL
),

excesses AS MATERIALIZED (
  SELECT
    steps.*, coalesce(is_stage_slow, false) AS is_stage_slow, if(is_stage_slow, job_excess, peer_excess) AS excess,
    if(is_counted, abs(coalesce(peer_excess, job_excess) - lag(coalesce(peer_excess, job_excess)) OVER own_steps), NULL) AS change
  FROM steps
  JOIN stages ON stages.peer_group = steps.peer_group AND stages.peer_step IS NOT DISTINCT FROM steps.peer_step
  WINDOW own_steps AS (PARTITION BY rank, is_counted ORDER BY steps.peer_step)
),

pooled AS (
  SELECT
    rank, peer_group, avg(excess) AS pooled_excess, count(excess) AS step_count, bool_or(has_shapes) AS has_shapes, sum(fixed_ns) / sum(total_ns) AS fixed_share,
    sum(total_ns) / sum(step_ns) AS busy_share,
    pooled_excess - lag(pooled_excess) OVER (PARTITION BY peer_group ORDER BY pooled_excess) AS gap
  FROM excesses
  WHERE is_counted
  GROUP BY rank, peer_group
),

noise AS (
  SELECT
    (
      -- One or two changes may be a fault's beginning and end.
      SELECT least(quantile_disc(change, 0.33) / 0.6, if(count(*) < 4 AND bool_and(has_shapes), getvariable('_noisiest_scatter'), NULL))
      -- The rank that stands for normal does not change, which says nothing of the scatter unless no rank does.
      FROM (FROM excesses QUALIFY change > 0 OR change = max(change) OVER (PARTITION BY peer_step))
    ) AS step_scatter,
    (
      SELECT quantile_disc(spread, 0.5)
      FROM (
        -- Several slow devices in a small group look like spread, so it is held to what sound ones can show.
        SELECT
          spread_of(quantile_disc(gap, 0.5), count(pooled_excess)) AS seen,
          least(seen, CASE WHEN seen IS NULL THEN NULL WHEN max(step_count) > 1 THEN getvariable('_chip_scatter') WHEN bool_or(has_shapes) THEN getvariable('_steady_scatter') END) AS spread
        FROM pooled
        GROUP BY peer_group
      )
    ) AS rank_scatter,
    (SELECT count(*) FROM pooled) AS rank_count
),

limits AS (
  SELECT
    rank, pooled_excess,
    -- A ratio that rests on few of the rank's kernels is the less sure.
    ln(1 + getvariable('slow_kernel_share') * coalesce(least(greatest(sqrt(0.5 / fixed_share), 1), 2), 1)) AS least_excess,
    -- One step shows no scatter, and tiny kernels vary with whether they were queued, so there it must be a fair part of the step.
    if(step_scatter IS NULL, ln(1 + getvariable('_least_fault_share') / nullif(busy_share, 0)), 0) AS lone_limit,
    greatest(least_excess, lone_limit, beyond_chance(rank_count) * greatest(step_scatter / sqrt(step_count), rank_scatter)) AS pooled_limit,
    -- Single steps have heavier tails than their mean has.
    getvariable('_single_step_factor')
      * greatest(least_excess, lone_limit, beyond_chance(rank_count * greatest(step_count, 1)) * greatest(step_scatter, rank_scatter)) AS step_limit
  FROM pooled, noise
)

SELECT
  rank,
  step,
  has_shapes::BOOLEAN AS has_shapes,
  excess::DOUBLE AS log_excess,
  step_limit::DOUBLE AS step_limit,
  pooled_excess::DOUBLE AS pooled_excess,
  pooled_limit::DOUBLE AS pooled_limit,
  least_excess::DOUBLE AS least_excess,
  is_stage_slow::BOOLEAN AS is_stage_slow,
  exp(job_excess)::DOUBLE AS job_ratio,  -- Against the faster stages, at equal shapes.
  if(has_shapes, unlike_share, NULL)::DOUBLE AS unlike_share,  -- Time in shapes that most peers do not have.
  mhz::DOUBLE AS mhz,
  normal_mhz::DOUBLE AS normal_mhz,
  has_clock_dropped::BOOLEAN AS has_clock_dropped
FROM excesses
LEFT JOIN limits USING (rank)
