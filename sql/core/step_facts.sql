-- Each rank's steps, marked or inferred, and which of them count. A rank with neither has one, whose `step` is NULL.
-- Grain: rank, step
-- Needs: step_times or steps
--
-- A rank finds its own steps (`_step_windows`). Here they are lined up across ranks, and whatever compares ranks goes
-- by `job_step`. A first or last marked step is cut if it lacks kernels that the rank's other steps have, or has both fewer
-- kernels and less time than its peers'. Peers may run different kernels, so that says nothing of a step whose start and
-- end the host recorded. A step whose kernels fall short of the dump's summary is cut too, but counts by that summary.
--
-- An idle worker keeps its group company with dummy passes, which sample nothing and attend to next to nothing.
WITH timed_steps AS (
  SELECT rank, step, step + coalesce(shift, 0) AS job_step, step_ns - coalesce(preparing_ns, 0) AS span_ns
  FROM (FROM step_times QUALIFY step IS NOT NULL OR count(step) OVER (PARTITION BY rank) = 0)
  LEFT JOIN _step_shifts USING (rank)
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
    timed_steps.*, peer_group, if(is_short, NULL, counts.kernels) AS kernels, is_short, marks.rank IS NOT NULL AS is_marked,
    inferred.rank IS NOT NULL AS is_inferred, inferred.is_cut OR passes.is_cut AS is_found_cut,
    phase, is_phase_said, tokens, samples, attention_ns,
    timed_steps.step IS NOT DISTINCT FROM min(timed_steps.step) OVER own
      OR timed_steps.step = max(timed_steps.step) OVER own AS is_at_edge
  FROM timed_steps
  JOIN _peer_groups USING (rank)
  LEFT JOIN kernel_counts AS counts ON counts.rank = timed_steps.rank AND counts.step IS NOT DISTINCT FROM timed_steps.step
  LEFT JOIN short_steps AS short ON short.rank = timed_steps.rank AND short.step IS NOT DISTINCT FROM timed_steps.step
  LEFT JOIN _pass_facts AS passes ON passes.rank = timed_steps.rank AND passes.step IS NOT DISTINCT FROM timed_steps.step
  LEFT JOIN steps AS marks ON marks.rank = timed_steps.rank AND marks.step = timed_steps.step
  LEFT JOIN inferred_steps AS inferred ON inferred.rank = timed_steps.rank AND inferred.step = timed_steps.step
  WINDOW own AS (PARTITION BY timed_steps.rank)
),

cuts AS (
  SELECT
    rank, step, job_step, is_short, is_inferred, tokens,
    (
      is_found_cut OR is_at_edge AND NOT is_inferred AND (
        kernels < getvariable('_whole_step_share')
          * coalesce(min(kernels) FILTER (NOT is_at_edge) OVER alike, max(kernels) OVER alike)
        OR (
          NOT is_marked
          AND kernels < getvariable('_whole_step_share') * max(kernels) OVER peers
          AND span_ns < getvariable('_whole_step_share') * arg_max(span_ns, kernels) OVER peers
        )
      )
    ) IS true AS is_cut,
    if(
      NOT (is_cut OR samples OR is_phase_said) AND coalesce(phase, 'decode') = 'decode' AND (
        attention_ns < getvariable('_dummy_attention_share') * max(attention_ns) OVER peers
        OR 2 * attention_ns < max(attention_ns) FILTER (samples) OVER peers OR tokens < max(tokens) FILTER (samples) OVER peers
      ),
      'dummy', phase
    ) AS told_phase
  FROM own_steps
  WINDOW alike AS (PARTITION BY rank, phase), peers AS (PARTITION BY peer_group, job_step)
),

ragged_steps AS (
  SELECT *, bool_or(is_cut) OVER (PARTITION BY job_step) AS is_ragged FROM cuts
),

all_steps AS (
  SELECT * REPLACE (is_cut OR is_short IS true AS is_cut), NOT is_ragged OR bool_and(is_ragged) OVER () AS is_counted FROM ragged_steps
  UNION ALL BY NAME
  -- The host marked these, but the device recorded nothing in them.
  SELECT rank, step, step AS job_step, false AS is_inferred, true AS is_cut, false AS is_counted FROM steps ANTI JOIN timed_steps USING (rank, step)
)

SELECT
  rank,
  step,
  job_step::BIGINT AS job_step,
  is_inferred::BOOLEAN AS is_inferred,  -- Found in a capture without marks; `inferred_steps` says how.
  is_cut::BOOLEAN AS is_cut,  -- The capture began or ended within it, or lacks its kernels.
  is_counted::BOOLEAN AS is_counted,  -- It counts in verdicts and means: it is whole on all ranks, or no step is.
  told_phase::VARCHAR AS phase,
  tokens::BIGINT AS tokens,
  if(told_phase IS NULL, NULL, concat_ws(' ', told_phase, tokens))::VARCHAR AS work  -- Its phase and tokens. Only steps of equal work are compared.
FROM all_steps
ORDER BY rank, step
