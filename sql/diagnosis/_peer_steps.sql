-- Each rank's steps, with the peers that it is compared with and whether the capture cut the step short.
-- Needs: step_times
--
-- Peers are the ranks of one stage. Where a job has sends but its stages are not known, they are the ranks that run
-- the same types of operator. A first or last step is cut if it lacks kernels that the rank's other steps have, or
-- has both fewer kernels and less time than its peers'. Where nothing records when the host began the first step,
-- only aligned clocks show that a rank's first kernel came late.
WITH kernel_counts AS (
  SELECT
    rank, step,
    sum(calls) FILTER (part = 'operator') AS kernels,
    bit_xor(hash(name)) FILTER (part = 'operator') AS signature,
    sum(total_ns) FILTER (part = 'operator' AND kernel_nature(name) = 'fused') AS fused_ns,
    sum(total_ns) FILTER (cause = 'waiting') AS barrier_ns
  FROM _step_parts
  GROUP BY ALL
),

own_idle AS (
  SELECT rank, step, sum(idle_ns) AS unheld_ns FROM _timeline GROUP BY ALL
),

joined AS (
  SELECT
    times.*, stage, kernels, coalesce(fused_ns, 0) AS fused_ns, unheld_ns, barrier_ns, format, clock_rank,
    times.start_ns - offset_ns AS aligned_ns,
    step_ns - coalesce(preparing_ns, 0) AS span_ns,
    if(stage IS NULL AND EXISTS (FROM _op_lanes WHERE is_p2p), mode(signature) OVER own, 0) AS work,
    times.step IS NOT DISTINCT FROM min(times.step) OVER own AS is_first,
    times.step IS NOT DISTINCT FROM max(times.step) OVER own AS is_last,
    -quantile_disc(-kernels, 0.5) OVER own AS usual_kernels
  FROM (FROM step_times QUALIFY step IS NOT NULL OR count(step) OVER (PARTITION BY rank) = 0) AS times
  JOIN layout USING (rank)
  JOIN ranks USING (rank)
  LEFT JOIN (SELECT DISTINCT rank, clock_rank, offset_ns FROM _matched_ops) USING (rank)
  LEFT JOIN kernel_counts AS counts ON counts.rank = times.rank AND counts.step IS NOT DISTINCT FROM times.step
  LEFT JOIN own_idle ON own_idle.rank = times.rank AND own_idle.step IS NOT DISTINCT FROM times.step
  WHERE step_ns > 0
  WINDOW own AS (PARTITION BY times.rank)
),

marked AS (
  SELECT
    *,
    dense_rank() OVER (ORDER BY stage, work) - 1 AS peer_group,
    coalesce(
      (is_first OR is_last) AND (
        kernels < 0.98 * usual_kernels
        OR (kernels < 0.98 * max(kernels) OVER peers AND span_ns < 0.98 * arg_max(span_ns, kernels) OVER peers)
      ),
      false
    ) AS is_cut
  FROM joined
  WINDOW peers AS (PARTITION BY stage, work, step)
),

edged AS (
  SELECT *, bool_or(is_cut) OVER (PARTITION BY step) AS is_ragged FROM marked
)

SELECT
  rank,
  step,
  stage,
  peer_group::BIGINT AS peer_group,
  is_cut::BOOLEAN AS is_cut,
  is_ragged::BOOLEAN AS is_ragged,  -- The step is cut on some rank.
  (NOT is_ragged OR bool_and(is_ragged) OVER ())::BOOLEAN AS is_judged,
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
    is_first AND preparing_ns IS NULL AND NOT is_ragged AND format IS DISTINCT FROM 'operation-trace',
    greatest(0, aligned_ns - quantile_disc(aligned_ns, 0.5) OVER (PARTITION BY peer_group, step, clock_rank)),
    0
  )::BIGINT AS late_ns,  -- A stall, or a profiler that started later.
  -- An operation trace leaves some synchronisations out, so its gaps may be waits.
  (format = 'operation-trace')::BOOLEAN AS has_hidden_waits,
  source
FROM edged
