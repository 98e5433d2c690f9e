-- What each layer costs on each rank, by role, in a mean pass of each phase. Eager and replayed kernels are kept apart.
-- Grain: rank, phase, layer, role, is_in_graph
-- Needs: passes
WITH chosen AS (
  SELECT rank, step, phase, count(*) OVER (PARTITION BY rank, phase) AS passes
  FROM (FROM passes QUALIFY is_typical OR NOT bool_or(is_typical) OVER (PARTITION BY rank, phase))
)

SELECT
  chosen.rank,
  phase,
  layer,  -- From 1, among the layers of this rank.
  role,  -- attention, product (dense matrix products), experts, routing, exchange (dispatch and combine, with their waiting), communication, norm or other.
  is_in_graph,  -- A graph replayed the kernels; NULL where that is not known.
  (sum(kernels) / any_value(passes))::DOUBLE AS kernels,  -- In one pass.
  (sum(total_ns) / any_value(passes))::BIGINT AS mean_ns  -- Their time in one pass.
FROM _pass_parts AS parts
JOIN chosen ON chosen.rank = parts.rank AND chosen.step IS NOT DISTINCT FROM parts.step
WHERE layer IS NOT NULL
GROUP BY ALL
ORDER BY ALL
