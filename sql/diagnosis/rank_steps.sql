-- Each rank's own work in each step against its peers', and what is wrong with it. Waiting is left out.
-- Grain: rank, step
-- Needs: _peer_steps
--
-- A stage whose every rank is slower than other stages at equal shapes has slow devices if their clock dropped, or if
-- it is not the last stage and is one rank, or one host with no sound rank. Otherwise it is reported as a stage.
-- A host stalls if its device idles more than the peers' do, and the rank's own time is longer for it: a rank with
-- faster kernels idles more without holding anyone up. Stages may idle differently, so a whole stage stalls only if
-- it idles far more than the others. A late first kernel counts only on a host that is seen to stall about as long.
WITH cells AS (
  SELECT
    cells.*, ratio, margin, dense_excess, attention_excess, expert_excess, job_ratio, unlike_share, mhz, host,
    count(*) OVER peers - 1 AS peers,
    coalesce(peers = 0 OR min(host) OVER peers = max(host) OVER peers, false) AS is_one_host,
    -quantile_disc(-mhz, 0.25) OVER job AS normal_mhz,
    coalesce(
      min(job_ratio) OVER peers > 1 + greatest(margin, 0.05) AND (
        max(mhz) OVER peers < 0.97 * normal_mhz
        OR (
          stage < max(stage) OVER () AND is_one_host
          AND (peers = 0 OR min(job_ratio) OVER (PARTITION BY host, cells.step) > 1 + margin)
        )
      ),
      false
    ) AS is_stage_slow,
    if(is_stage_slow, job_ratio, ratio) AS kernel_ratio,
    quantile_disc(idle_ns * stretch, 0.5) OVER job AS job_idle_ns,
    quantile_disc(idle_ns * stretch, 0.5) OVER peers
      > 3 * job_idle_ns + if(is_one_host, 0.04, 0.1) * median(step_ns) OVER job AS is_stage_stalled,
    if(is_stage_stalled, job_idle_ns, quantile_disc(idle_ns * stretch, 0.5) OVER peers) / stretch AS normal_idle_ns,
    if(
      is_stage_stalled, quantile_disc(unheld_ns * stretch, 0.5) OVER job, quantile_disc(unheld_ns * stretch, 0.5) OVER peers
    ) / stretch AS normal_unheld_ns,
    quantile_disc((coalesce(unheld_ns, idle_ns) + computing_ns - fused_ns) * stretch, 0.5) OVER peers / stretch
      AS normal_own_ns,
    least(
      idle_ns - barrier_ns - normal_idle_ns,
      unheld_ns - normal_unheld_ns,
      -- In a cut step, a rank's own time says more of where it was cut.
      if(is_stage_stalled OR NOT is_judged, NULL, 2 * (coalesce(unheld_ns, idle_ns) + computing_ns - fused_ns - normal_own_ns))
    ) AS stall_ns
  FROM _peer_steps AS cells
  JOIN _kernel_speeds AS speeds ON speeds.rank = cells.rank AND speeds.step IS NOT DISTINCT FROM cells.step
  LEFT JOIN _step_clocks AS clocks ON clocks.rank = cells.rank AND clocks.step IS NOT DISTINCT FROM cells.step
  JOIN ranks ON ranks.rank = cells.rank
  WINDOW peers AS (PARTITION BY peer_group, cells.step), job AS (PARTITION BY cells.step)
),

flagged AS (
  SELECT
    *,
    bool_and(kernel_ratio > 1 + margin / 2) FILTER (is_judged) OVER own AS is_steady,
    -- Attention grows with the square of a sequence's length, and the rest with the length or, if packed, not at all.
    -- Only several steps tell packed sequences from slow attention kernels.
    coalesce(
      attention_excess > 1.5 * dense_excess + 0.015 AND (mhz < 0.97 * normal_mhz) IS NOT true
      AND (count_if(is_judged) OVER own = 1 OR (unlike_share IS NULL AND dense_excess > 0.25 * attention_excess)),
      false
    ) AS has_longer_inputs,
    coalesce(
      kernel_ratio > 1 + margin
      AND (is_stage_slow OR NOT has_longer_inputs)
      -- More tokens for its experts also lengthen the kernels between theirs.
      AND (is_stage_slow OR coalesce(expert_excess, 0) < 2.5 * (kernel_ratio - 1))
      -- What comes and goes must stand well out of the scatter, the more so where inputs vary, and not lie in attention alone.
      AND (is_steady OR is_stage_slow OR (
        kernel_ratio > 1 + margin * if(margin < 0.1, 1.5, 3) AND coalesce(dense_excess, 1) > 0.3 * (kernel_ratio - 1)
      )),
      false
    ) AS has_slow_kernels,
    -- Where no communication was recorded, idle time may be waiting.
    communication_ns > 0 AND are_gaps_idle AND stall_ns > greatest(
      getvariable('host_stall_share') * step_ns,
      normal_idle_ns * if(count(*) OVER () < 12, 0.25, 0.1),
      6 * quantile_disc(abs(idle_ns - normal_idle_ns), 0.33) FILTER (is_judged AND peers > 2 AND nearness > 1) OVER ()
    ) AS has_stall,
    (computing_ns - fused_ns) * (1 - 1 / kernel_ratio) AS slower_ns
  FROM (
    SELECT *, row_number() OVER (PARTITION BY peer_group, step ORDER BY abs(idle_ns - normal_idle_ns)) AS nearness FROM cells
  )
  WINDOW own AS (PARTITION BY rank)
),

-- A blip in a long capture names nobody, unless it is large.
judged AS (
  SELECT
    *,
    coalesce(
      sum(slower_ns) FILTER (is_judged AND has_slow_kernels) OVER own > 0.01 * sum(computing_ns) OVER own
      OR bool_or(slower_ns > 0.15 * step_ns) FILTER (is_judged AND has_slow_kernels) OVER own,
      false
    ) AS is_slow_device,
    coalesce(
      sum(stall_ns) FILTER (is_judged AND has_stall) OVER own > 0.01 * sum(step_ns) OVER own
      OR bool_or(stall_ns > 0.15 * step_ns) FILTER (is_judged AND has_stall) OVER own,
      false
    ) AS is_slow_host,
    if(late_ns BETWEEN 0.005 * step_ns AND 1.5 * max(stall_ns) OVER own, late_ns, 0) AS own_late_ns
  FROM flagged
  WINDOW own AS (PARTITION BY rank)
)

SELECT
  rank,
  step,
  stage,
  peer_group::BIGINT AS peer_group,  -- Ranks with the same number do the same work.
  peers::BIGINT AS peers,  -- Other ranks of that group that have this step.
  is_cut::BOOLEAN AS is_cut,  -- The capture began or ended within this step.
  is_judged::BOOLEAN AS is_judged,  -- The step counts in verdicts: it is whole on all ranks, or no step is.
  step_ns,
  computing_ns,  -- Some compute kernel ran.
  kernel_ratio::DOUBLE AS kernel_ratio,  -- Its time over its peers' for the same kernels; NULL where none can be compared.
  unlike_share::DOUBLE AS unlike_share,  -- Share of its kernel time in shapes that most peers do not have.
  mhz::DOUBLE AS mhz,  -- AI Core frequency while kernels ran.
  normal_mhz::DOUBLE AS normal_mhz,  -- That of the faster ranks.
  idle_ns::BIGINT AS idle_ns,  -- Neither computing nor communicating.
  normal_idle_ns::BIGINT AS normal_idle_ns,  -- The median of its peer group.
  if(
    is_slow_device AND (has_slow_kernels OR is_steady), greatest(slower_ns, 0), 0
  )::BIGINT AS slow_kernels_ns,  -- Extra time in kernels, if the rank is at fault for that; else 0.
  if(
    is_slow_host, own_late_ns + if(stall_ns > 0.005 * step_ns, coalesce(unheld_ns - normal_unheld_ns, stall_ns), 0), 0
  )::BIGINT AS stalled_ns,  -- Extra idle time, if the rank is at fault for that; else 0.
  if(is_slow_host, own_late_ns, 0)::BIGINT AS stalled_at_start_ns  -- The part of that before its capture shows anything.
FROM judged
ORDER BY rank, step
