-- Two servers' passes, by phase and tokens. Only those that both sides have count in `compare_summary`.
-- Scope: pair
SELECT
  phase,
  tokens,
  count_if(side = 'base')::BIGINT AS base_passes,  -- Whole passes in the base, summed over ranks.
  count_if(side = 'new')::BIGINT AS new_passes,  -- In the new run.
  median(pass_ns) FILTER (side = 'base')::BIGINT AS base_ns,  -- The base's median `pass_ns`.
  median(pass_ns) FILTER (side = 'new')::BIGINT AS new_ns,  -- The new run's.
  (new_ns / nullif(base_ns, 0) - 1)::DOUBLE AS change  -- As a share of the base; NULL where one side has no such pass.
FROM pair.passes
WHERE NOT is_cut AND phase IS NOT NULL
GROUP BY phase, tokens
ORDER BY change IS NULL, sum(pass_ns) DESC
