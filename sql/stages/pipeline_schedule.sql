-- What each pipeline stage did and when: forward and backward passes, and the sends and receives between them.
-- Scope: rank
-- Needs: communication_ops, kernels
--
-- Needs no marks. Transfers cut a step's kernels into stretches. In a stretch, the backward pass runs from the first
-- gradient kernel to the last. What lies before or after belongs to it if under a quarter as long; else it is a
-- forward pass, as on the first and last stage. Scraps, and all that follows the last backward pass, are `other`.
WITH other_groups AS (
  SELECT rank, group_key FROM declared_groups WHERE is_within_stage(role)
),

transfers AS MATERIALIZED (
  SELECT
    rank, step, op_id, kernel_id, start_ns, duration_ns,
    max(start_ns + duration_ns) OVER (PARTITION BY rank ORDER BY op_id) AS busy_until_ns
  FROM communication_ops
  ANTI JOIN other_groups USING (rank, group_key)
  WHERE is_p2p(kind) AND kernel_id IS NOT NULL
),

-- Kernels are numbered in order of time, and a stretch goes by the number of the transfer before it.
computed AS MATERIALIZED (
  SELECT rank, step, start_ns, duration_ns, is_gradient, running_max_in(rank, if(is_transfer, kernel_id, -1)) AS stretch
  FROM (
    SELECT
      rank, kernel_id, step, start_ns, duration_ns, is_communication, is_transfer,
      is_backward OR is_backward_kernel(coalesce(op_type, name)) AS is_gradient
    FROM kernels
    SEMI JOIN transfers USING (rank)
    LEFT JOIN (SELECT rank, kernel_id, true AS is_transfer FROM transfers) USING (rank, kernel_id)
    LEFT JOIN (SELECT rank, kernel_id, is_backward FROM kernel_origins WHERE is_backward) USING (rank, kernel_id)
    ORDER BY rank, kernel_id
  )
  QUALIFY NOT is_communication
),

gradients AS (
  SELECT rank, step, stretch, min(start_ns) AS first_ns, max(start_ns) AS last_ns FROM computed WHERE is_gradient GROUP BY ALL
),

parts AS (
  SELECT
    computed.rank, computed.step, computed.stretch,
    CASE WHEN start_ns < first_ns THEN -1 WHEN start_ns <= last_ns THEN 0 ELSE 1 END AS side,
    min(start_ns) AS start_ns, max(start_ns + duration_ns) AS end_ns, sum(duration_ns) AS kernel_ns
  FROM computed
  LEFT JOIN gradients ON gradients.rank = computed.rank AND gradients.stretch = computed.stretch
    AND gradients.step IS NOT DISTINCT FROM computed.step
  GROUP BY ALL
),

phased AS (
  SELECT
    *,
    start_ns > max(start_ns) FILTER (side = 0) OVER (PARTITION BY rank, step) AS is_after_last,
    CASE
      WHEN is_after_last THEN 'other'
      WHEN side = 0 OR 4 * kernel_ns < max(kernel_ns) FILTER (side = 0) OVER (PARTITION BY rank, step, stretch) THEN 'backward'
      WHEN 20 * kernel_ns < max(kernel_ns) OVER (PARTITION BY rank, step) THEN 'other'
      ELSE 'forward'
    END AS phase
  FROM parts
),

passes AS (
  SELECT rank, step, phase, min(start_ns) AS start_ns, max(end_ns) - min(start_ns) AS duration_ns, sum(kernel_ns) AS kernel_ns
  FROM phased
  GROUP BY rank, step, stretch, phase, if(phase = 'backward', 0, side)
),

exposed AS (
  SELECT transfers.rank, op_id, sum(activity.duration_ns) AS exposed_ns
  FROM (FROM activity WHERE state = 'communicating') AS activity
  ASOF JOIN (FROM transfers QUALIFY op_id = max(op_id) OVER (PARTITION BY rank, start_ns)) AS transfers
    ON transfers.rank = activity.rank AND transfers.start_ns <= activity.start_ns
  WHERE activity.start_ns < busy_until_ns
  GROUP BY ALL
),

everything AS (
  FROM passes
  UNION ALL BY NAME
  SELECT rank, step, 'transfer' AS phase, op_id, start_ns, duration_ns, coalesce(exposed_ns, 0) AS exposed_ns
  FROM transfers
  LEFT JOIN exposed USING (rank, op_id)
)

SELECT
  rank,
  step,
  phase::VARCHAR AS phase,  -- forward, backward, transfer, or other (such as the optimizer).
  (row_number() OVER (PARTITION BY rank, step, phase ORDER BY start_ns, op_id) - 1)::BIGINT AS number,  -- Counts the step's rows of this phase from 0: the microbatch, unless stages are interleaved.
  start_ns,
  duration_ns,
  kernel_ns::BIGINT AS kernel_ns,  -- Summed time of its compute kernels; NULL for a transfer.
  op_id::BIGINT AS op_id,  -- Of a transfer, the row in `communication_ops`.
  exposed_ns::BIGINT AS exposed_ns  -- Of a transfer, the time that no computing hid.
FROM everything
ORDER BY rank, start_ns
