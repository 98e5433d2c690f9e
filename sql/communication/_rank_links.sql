-- Each rank's traffic by step, group and link, in positions: from the dump's matrix, or else from the tasks.
-- Scope: rank
-- Needs: reported_links or link_transfers
WITH has_steps AS (
  SELECT rank, count(step) > 0 AS has_steps FROM _step_windows GROUP BY rank
),

links AS (
  SELECT rank, step, group_key, src_position, dst_position, transport, bytes, transit_ns
  FROM reported_links
  WHERE statistic = 'total'
  UNION ALL
  SELECT rank, step, group_key, src_position, dst_position, transport, bytes, transit_ns
  FROM link_transfers
  JOIN communication_ops USING (rank, kernel_id)
  ANTI JOIN reported_links USING (rank)
)

SELECT
  rank,
  -- Where the kernels have no steps, nothing has, so that joins on the step still match.
  if(has_steps IS false, NULL, step) AS step,
  group_key,
  src_position,
  dst_position,
  transport,
  sum(bytes)::BIGINT AS bytes,
  sum(transit_ns)::BIGINT AS transit_ns
FROM links
LEFT JOIN has_steps USING (rank)
GROUP BY ALL
