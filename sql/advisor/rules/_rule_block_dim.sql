-- Kernels whose blocks leave cores idle. Blocks run in waves of one a core, and the last wave may be nearly empty.
-- Needs: _kernel_groups
-- Feeds: claims
WITH filled AS (
  SELECT *, cores_for(core, cube_cores, vector_cores) AS cores, blocks / (ceil(blocks / cores) * cores) AS used
  FROM _kernel_groups
  JOIN chips USING (rank)
  WHERE blocks > 0 AND total_ns >= 1000 * getvariable('advice_kernel_us') * calls
)

SELECT
  rank, op_type::VARCHAR AS subject, budget, pool, calls, total_ns, (total_ns * (1 - used))::BIGINT AS saved_ns,
  'advice_blocks' AS message_key, json_object('blocks', blocks, 'cores', cores, 'used', round(used, 3)) AS message_args,
  'fix_blocks'::VARCHAR AS action_key
FROM filled
WHERE used < getvariable('advice_core_share')
