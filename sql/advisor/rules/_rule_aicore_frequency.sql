-- Kernels that ran below the rated frequency.
-- Needs: frequencies, _kernel_groups
-- Feeds: claims
WITH throttled AS (
  SELECT rank, min(mhz) AS mhz, max(rated_mhz) AS rated_mhz, sum(extra_ns) AS extra_ns
  FROM frequencies
  WHERE state = 'throttled' AND mhz <= (1 - getvariable('advice_clock_share')) * rated_mhz AND extra_ns > 0
  GROUP BY rank
),

shares AS (
  SELECT *, least(1, extra_ns / nullif(sum(total_ns) OVER (PARTITION BY rank), 0)) AS lost FROM _kernel_groups JOIN throttled USING (rank)
)

SELECT
  rank, 'AI Core frequency'::VARCHAR AS subject, budget, pool, total_ns * lost AS total_ns, (total_ns * lost)::BIGINT AS saved_ns,
  'advice_clock' AS message_key, json_object('mhz', mhz, 'rated', rated_mhz) AS message_args, 'fix_clock'::VARCHAR AS action_key
FROM shares
