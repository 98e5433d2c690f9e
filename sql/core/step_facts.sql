-- Each rank's steps, and which of them count. A rank without step marks has one, whose `step` is NULL.
-- Grain: rank, step
-- Needs: step_times or steps
--
-- A rank finds its own steps (`_step_windows`). Here they are lined up across ranks, and whatever compares ranks goes
-- by `job_step`. A first or last step is cut if it lacks kernels that the rank's other steps have, or has both fewer
-- kernels and less time than its peers'. Peers may run different kernels, so that says nothing of a step whose start and
-- end the host recorded. A step whose kernels fall short of the dump's summary is cut too, but counts by that summary.
WITH timed_steps AS (
  SELECT rank, step, step_ns - coalesce(preparing_ns, 0) AS span_ns
  FROM (FROM step_times QUALIFY step IS NOT NULL OR count(step) OVER (PARTITION BY rank) = 0)
  WHERE step_ns > 0
),

kernel_counts AS (
  SELECT rank, step, sum(calls) AS kernels FROM operator_steps GROUP BY ALL
),

short_steps AS (
  SELECT rank, step, true AS is_short FROM _short_steps
),

own_steps AS (
  SELECT
    timed_steps.*, peer_group, if(is_short, NULL, kernels) AS kernels, is_short, marks.rank IS NOT NULL AS is_marked,
    timed_steps.step IS NOT DISTINCT FROM min(timed_steps.step) OVER own
      OR timed_steps.step = max(timed_steps.step) OVER own AS is_at_edge
  FROM timed_steps
  JOIN _peer_groups USING (rank)
  LEFT JOIN kernel_counts AS counts ON counts.rank = timed_steps.rank AND counts.step IS NOT DISTINCT FROM timed_steps.step
  LEFT JOIN short_steps AS short ON short.rank = timed_steps.rank AND short.step IS NOT DISTINCT FROM timed_steps.step
  LEFT JOIN steps AS marks ON marks.rank = timed_steps.rank AND marks.step = timed_steps.step
  WINDOW own AS (PARTITION BY timed_steps.rank)
),

cuts AS (
  SELECT
    rank, step, is_short,
    is_at_edge AND (
      kernels < getvariable('_whole_step_share')
        * coalesce(min(kernels) FILTER (NOT is_at_edge) OVER own, max(kernels) OVER own)
      OR (
        NOT is_marked
        AND kernels < getvariable('_whole_step_share') * max(kernels) OVER peers
        AND span_ns < getvariable('_whole_step_share') * arg_max(span_ns, kernels) OVER peers
      )
    ) IS true AS is_cut
  FROM own_steps
  WINDOW own AS (PARTITION BY rank), peers AS (PARTITION BY peer_group, step)
),

ragged_steps AS (
  SELECT *, bool_or(is_cut) OVER (PARTITION BY step) AS is_ragged FROM cuts
),

all_steps AS (
  SELECT rank, step, is_cut OR is_short IS true AS is_cut, NOT is_ragged OR bool_and(is_ragged) OVER () AS is_counted FROM ragged_steps
  UNION ALL
  -- The host marked these, but the device recorded nothing in them.
  SELECT rank, step, true, false FROM steps ANTI JOIN timed_steps USING (rank, step)
)

SELECT
  rank,
  step,
  step AS job_step,  -- Equal on the ranks' steps that are one step of the job.
  false::BOOLEAN AS is_inferred,  -- Found from the kernels, and not marked by the job.
  is_cut::BOOLEAN AS is_cut,  -- The capture began or ended within it, or lacks its kernels.
  is_counted::BOOLEAN AS is_counted,  -- It counts in verdicts and means: it is whole on all ranks, or no step is.
  NULL::VARCHAR AS phase,  -- What a server did in it, such as prefill or decode; NULL where that is not known.
  NULL::BIGINT AS tokens  -- The tokens that it worked on; NULL where that is not known.
FROM all_steps
ORDER BY rank, step
