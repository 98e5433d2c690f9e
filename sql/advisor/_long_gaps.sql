-- Idle gaps far out of line that no known stall explains, and what each is.
-- Scope: rank
-- Needs: idle_gaps
WITH gaps AS (
  SELECT gaps.*, task, kernel_id, is_before_capture
  FROM (FROM idle_gaps WHERE duration_ns >= getvariable('_long_gap_ns') AND coalesce(cause, 'other') IN ('other', 'launching', 'device')) AS gaps
  ASOF JOIN _idle_stretches AS stretches ON stretches.rank = gaps.rank AND stretches.start_ns <= gaps.start_ns
  WHERE gaps.rank IN (SELECT rank FROM rank_facts WHERE records_all_kernels AND records_all_waits)
),

first_calls AS (
  SELECT rank, min(kernel_id) AS kernel_id, coalesce(op_type, name) AS kernel, count(*) AS calls
  FROM kernels
  SEMI JOIN gaps USING (rank)
  WHERE NOT is_communication
  GROUP BY rank, kernel
),

-- Where operators were recorded, time outside them and outside any named call shows a shorter gap to be silent.
silences AS (
  SELECT rank, step, sum(idle_ns) AS silent_ns FROM idle_causes WHERE launch_stage = 'python' AND host_call IS NULL GROUP BY ALL
),

kinds AS (
  SELECT
    gaps.*, kernel,
    CASE
      WHEN cause = 'device' THEN 'device_stall'
      -- A launch that is itself slow loads or builds its kernel.
      WHEN (calls >= getvariable('_least_later_calls') OR (calls > 0 AND host_call_kind('api', host_call) = 'launching'))
        AND NOT is_before_step AND count(*) OVER (PARTITION BY gaps.rank, host_call) <= 2 THEN 'first_call'
      -- A function that lasts far longer only encloses whatever is slow.
      WHEN host_call_ns <= 4 * duration_ns AND host_call_kind('api', host_call) IS DISTINCT FROM 'memory' THEN 'host_operator'
      WHEN host_call IS NULL AND NOT is_before_capture AND (
        duration_ns >= 1e6 * getvariable('advice_silent_ms') OR duration_ns BETWEEN getvariable('_least_pause_ns') AND 2 * silent_ns
      ) THEN 'silent'
    END AS kind
  FROM gaps
  LEFT JOIN first_calls USING (rank, kernel_id)
  LEFT JOIN silences ON silences.rank = gaps.rank AND silences.step IS NOT DISTINCT FROM gaps.step
)

SELECT
  rank,
  'idle'::VARCHAR AS budget,
  kind::VARCHAR AS kind,
  task,
  if(kind = 'first_call', kernel, host_call)::VARCHAR AS name,
  1::BIGINT AS calls,
  duration_ns AS total_ns,
  duration_ns::BIGINT AS saved_ns
FROM kinds
WHERE kind IS NOT NULL
