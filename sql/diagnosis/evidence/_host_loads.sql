-- Each host's own time in each step and activity, against its peers'.
-- Needs: _peer_steps
--
-- A host that is a little ahead waits in collectives while one a little behind shows all its gaps, so hosts are compared
-- by their busy time: each activity alone, and `all` but garbage collection, which comes at random. A host that was not
-- recorded, or has no recorded peer, has only its device's `idle` time, which counts if its own time is longer for it.
-- Stages may idle differently, so a whole stage is held against the job only if it idles far more than the others.
WITH steps AS MATERIALIZED (
  SELECT
    *,
    quantile_disc(idle_ns * stretch, 0.5) OVER job AS job_idle_ns,
    quantile_disc(idle_ns * stretch, 0.5) OVER peers > getvariable('_stalled_stage_factor') * job_idle_ns + median(step_ns) OVER job
      * if(count(*) OVER peers = 1 OR min(host) OVER peers = max(host) OVER peers, getvariable('slow_stage_share'), getvariable('_stalled_stage_share'))
      AS is_stage_stalled,
    if(is_stage_stalled, job_idle_ns, quantile_disc(idle_ns * stretch, 0.5) OVER peers) / stretch AS normal_idle_ns,
    if(is_stage_stalled, quantile_disc(gap_ns * stretch, 0.5) OVER job, quantile_disc(gap_ns * stretch, 0.5) OVER peers) / stretch AS normal_gap_ns,
    coalesce(gap_ns, idle_ns) + own_computing_ns AS own_ns,
    quantile_disc((coalesce(gap_ns, idle_ns) + own_computing_ns) * stretch, 0.5) OVER peers / stretch AS normal_own_ns,
    has_host AND if(
      is_stage_stalled, count_if(has_host) OVER job > count_if(has_host) OVER peers, count_if(has_host) OVER peers > 1
    ) AS is_by_busy_time
  FROM _peer_steps
  JOIN rank_hosts USING (rank)
  WINDOW peers AS (PARTITION BY peer_group, peer_step), job AS (PARTITION BY peer_step)
),

-- Work before a host's graph begins holds nobody up, but counts towards what is normal.
work AS (
  SELECT rank, step, activity, host_ns, 0 AS early_ns FROM _items WHERE kind = 'host'
  UNION ALL
  SELECT rank, step, activity, 0, busy_ns FROM _early_host_work SEMI JOIN (FROM steps WHERE has_host) USING (rank)
),

busy_times AS MATERIALIZED (
  SELECT rank, step, activity, sum(host_ns) AS busy_ns, sum(early_ns) AS early_ns FROM work GROUP BY ALL
  UNION ALL
  SELECT rank, step, 'all', sum(host_ns), sum(early_ns) FROM work WHERE activity <> 'garbage_collection' GROUP BY ALL
),

busy_cells AS (
  SELECT
    steps.*, activities.activity, coalesce(busy_ns, 0) AS load_ns, load_ns + coalesce(early_ns, 0) AS whole_ns,
    if(is_stage_stalled, quantile_disc(whole_ns * stretch, 0.5) OVER job, quantile_disc(whole_ns * stretch, 0.5) OVER peers) / stretch AS normal_ns,
    load_ns - normal_ns AS excess_ns
  FROM steps
  CROSS JOIN (SELECT DISTINCT activity FROM busy_times) AS activities
  LEFT JOIN busy_times ON busy_times.rank = steps.rank AND busy_times.step IS NOT DISTINCT FROM steps.step AND busy_times.activity = activities.activity
  WHERE has_host
  WINDOW peers AS (PARTITION BY peer_group, peer_step, activities.activity), job AS (PARTITION BY peer_step, activities.activity)
),

idle_cells AS (
  SELECT
    *, 'idle' AS activity, normal_idle_ns AS normal_ns,
    least(
      idle_ns - normal_idle_ns,
      gap_ns - normal_gap_ns,
      -- In a cut step, a rank's own time says more of where it was cut.
      if(is_stage_stalled OR NOT is_counted, NULL, greatest(2 * (own_ns - normal_own_ns), 0))
    ) AS excess_ns
  FROM steps
  WHERE EXISTS (FROM steps WHERE NOT is_by_busy_time)
)

SELECT
  rank,
  step,
  peer_step,
  peer_group,
  is_counted,
  is_stage_stalled::BOOLEAN AS is_stage_stalled,
  activity::VARCHAR AS activity,
  -- Where no communication was recorded, idle time may be waiting.
  (is_by_busy_time = (activity <> 'idle') AND are_gaps_idle AND communicates)::BOOLEAN AS is_tested,
  step_ns,
  normal_ns::BIGINT AS normal_ns,
  excess_ns::BIGINT AS excess_ns,
  if(activity = 'idle', coalesce(gap_ns - normal_gap_ns, excess_ns), excess_ns)::BIGINT AS cured_ns,  -- What mending it takes off.
  normal_idle_ns::BIGINT AS normal_idle_ns,
  (idle_ns - normal_idle_ns)::BIGINT AS more_idle_ns
FROM (FROM busy_cells UNION ALL BY NAME FROM idle_cells)
