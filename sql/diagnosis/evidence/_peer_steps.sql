-- Each rank's own time in each step, and the peers that it is compared with.
-- Needs: step_times
--
-- Where nothing records when the host began the first step, only aligned clocks show that a rank's first kernel came late.
WITH sums AS (
  SELECT
    rank, step,
    sum(work_ns) FILTER (kind = 'meeting' AND name IN (SELECT op_type FROM kernel_kinds) AND activity IS NULL) AS meeting_ns,
    sum(gap_ns) FILTER (kind <> 'late_start') AS gap_ns
  FROM _items
  GROUP BY ALL
),

steps AS (
  SELECT
    times.*, job_step, phase, work, stage, peer_group, is_cut, is_counted, coalesce(meeting_ns, 0) AS meeting_ns, gap_ns,
    clock_rank, late_ns, has_host, has_clock, records_all_kernels AND rank_facts.records_all_waits AS are_gaps_idle,
    step_ns - coalesce(preparing_ns, 0) AS span_ns,
    times.step IS NOT DISTINCT FROM min(times.step) OVER (PARTITION BY times.rank) AS is_first,
    bool_or(is_cut AND source = 'kernels') OVER (PARTITION BY job_step) AS is_ragged
  FROM step_times AS times
  JOIN _peer_groups USING (rank)
  JOIN rank_facts USING (rank)
  LEFT JOIN _graph_ranks USING (rank)
  JOIN step_facts AS facts ON facts.rank = times.rank AND facts.step IS NOT DISTINCT FROM times.step
  LEFT JOIN sums ON sums.rank = times.rank AND sums.step IS NOT DISTINCT FROM times.step
  WHERE step_ns > 0
)

SELECT
  rank,
  step,
  job_step,
  peer_step(job_step, phase)::BIGINT AS peer_step,
  work::VARCHAR AS work,
  stage,
  peer_group,
  is_cut,
  is_counted,
  is_ragged::BOOLEAN AS is_ragged,  -- The step is cut on some rank.
  -- What makes sums comparable where ranks were cut at different places.
  if(is_ragged, median(span_ns) OVER (PARTITION BY job_step) / greatest(span_ns, 1), 1)::DOUBLE AS stretch,
  step_ns,
  computing_ns,
  greatest(computing_ns - meeting_ns, 0)::BIGINT AS own_computing_ns,  -- Without the kernels in which ranks meet.
  (coalesce(communication_ns, exposed_communication_ns) + meeting_ns > 0)::BOOLEAN AS communicates,
  -- Before the first kernel of a cut step the device was not idle, only not recorded.
  (if(is_ragged AND is_first, 0, coalesce(preparing_ns, 0)) + free_ns)::BIGINT AS idle_ns,
  -- Also the gaps under communication that nothing waited for.
  if(source = 'kernels' AND NOT has_host, gap_ns - if(is_ragged AND is_first, coalesce(preparing_ns, 0), 0), NULL)::BIGINT AS gap_ns,
  if(
    is_first AND preparing_ns IS NULL AND NOT is_ragged AND are_gaps_idle AND source = 'kernels',
    greatest(0, late_ns - quantile_disc(late_ns, 0.5) OVER (PARTITION BY peer_group, job_step, clock_rank)),
    0
  )::BIGINT AS late_ns,  -- A stall, or a profiler that started later.
  coalesce(has_host, false)::BOOLEAN AS has_host,
  are_gaps_idle::BOOLEAN AS are_gaps_idle,
  source
FROM steps
