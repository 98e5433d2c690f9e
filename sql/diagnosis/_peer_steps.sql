-- Each rank's steps, with the peers that it is compared with.
-- Needs: step_times
--
-- Where nothing records when the host began the first step, only aligned clocks show that a rank's first kernel came late.
WITH kernel_counts AS (
  SELECT
    rank, step,
    sum(total_ns) FILTER (part = 'operator' AND nature = 'meeting') AS fused_ns,
    sum(total_ns) FILTER (cause = 'waiting') AS barrier_ns
  FROM _step_parts LEFT JOIN kernel_kinds ON op_type = name
  GROUP BY ALL
),

own_idle AS (
  SELECT rank, step, sum(idle_ns) AS unheld_ns FROM _timeline GROUP BY ALL
),

edged AS (
  SELECT
    times.*, stage, peer_group, is_cut, is_counted, coalesce(fused_ns, 0) AS fused_ns, unheld_ns, barrier_ns, clock_rank,
    records_all_waits, records_all_kernels,
    times.start_ns - offset_ns AS aligned_ns,
    step_ns - coalesce(preparing_ns, 0) AS span_ns,
    times.step IS NOT DISTINCT FROM min(times.step) OVER (PARTITION BY times.rank) AS is_first,
    bool_or(is_cut) OVER (PARTITION BY job_step) AS is_ragged
  FROM step_times AS times
  JOIN _peer_groups USING (rank)
  JOIN rank_facts USING (rank)
  LEFT JOIN (SELECT DISTINCT rank, clock_rank, offset_ns FROM _matched_ops) USING (rank)
  JOIN step_facts AS facts ON facts.rank = times.rank AND facts.step IS NOT DISTINCT FROM times.step
  LEFT JOIN kernel_counts AS counts ON counts.rank = times.rank AND counts.step IS NOT DISTINCT FROM times.step
  LEFT JOIN own_idle ON own_idle.rank = times.rank AND own_idle.step IS NOT DISTINCT FROM times.step
  WHERE step_ns > 0
)

SELECT
  rank,
  step,
  stage,
  peer_group::BIGINT AS peer_group,
  is_cut::BOOLEAN AS is_cut,
  is_ragged::BOOLEAN AS is_ragged,  -- The step is cut on some rank.
  is_counted AS is_judged,
  -- What makes sums comparable where ranks were cut at different places.
  if(is_ragged, median(span_ns) OVER (PARTITION BY step) / greatest(span_ns, 1), 1)::DOUBLE AS stretch,
  step_ns,
  computing_ns,
  fused_ns::BIGINT AS fused_ns,
  communication_ns,
  -- Before the first kernel of a cut step the device was not idle, only not recorded.
  (if(is_ragged AND is_first, 0, coalesce(preparing_ns, 0)) + free_ns)::BIGINT AS idle_ns,
  -- Also the gaps under communication that nothing waited for.
  if(source = 'kernels', unheld_ns - if(is_ragged AND is_first, coalesce(preparing_ns, 0), 0), NULL)::BIGINT AS unheld_ns,
  coalesce(barrier_ns, 0)::BIGINT AS barrier_ns,  -- Idle while the host itself waited for other ranks.
  if(
    is_first AND preparing_ns IS NULL AND NOT is_ragged AND records_all_waits,
    greatest(0, aligned_ns - quantile_disc(aligned_ns, 0.5) OVER (PARTITION BY peer_group, step, clock_rank)),
    0
  )::BIGINT AS late_ns,  -- A stall, or a profiler that started later.
  (NOT records_all_waits)::BOOLEAN AS has_hidden_waits,
  (records_all_waits AND records_all_kernels)::BOOLEAN AS are_gaps_idle,
  source
FROM edged
