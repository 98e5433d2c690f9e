-- The load on each rank's experts in each layer, over the passes that are whole on all ranks of its stage.
-- Grain: rank, layer
-- Needs: passes
--
-- A server's grouped products have the shape of their capacity, so only their time shows the load. An idle worker's
-- experts serve its peers' tokens, so dummy passes count. Draft passes have layers of their own, and do not.
WITH shared AS (
  SELECT rank, step, stage
  FROM (FROM passes WHERE phase IS DISTINCT FROM 'draft' QUALIFY NOT is_cut OR bool_and(is_cut) OVER ())
  JOIN layout USING (rank)
  QUALIFY count(*) OVER (PARTITION BY stage, job_step) = count(DISTINCT rank) OVER (PARTITION BY stage)
)

SELECT
  shared.rank,
  layer,  -- As in `layer_costs`.
  (sum(total_ns) / count(DISTINCT coalesce(parts.step, -1)))::BIGINT AS mean_ns,  -- In its experts' products, in one pass.
  (mean_ns / nullif(avg(mean_ns) OVER (PARTITION BY stage, layer), 0))::DOUBLE AS load  -- Over the mean of the ranks in that layer.
FROM _pass_parts AS parts
JOIN shared ON shared.rank = parts.rank AND shared.step IS NOT DISTINCT FROM parts.step
WHERE role = 'experts' AND layer IS NOT NULL
GROUP BY shared.rank, stage, layer
ORDER BY shared.rank, layer
