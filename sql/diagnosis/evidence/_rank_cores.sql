-- Each NPU's cube cores: as the dump declares them, or else the number that its matrix kernels mostly use.
-- Scope: rank
-- Grain: rank
WITH used AS (
  SELECT rank, arg_max(blocks, (total_ns, blocks)) AS blocks
  FROM (SELECT rank, blocks, sum(duration_ns) AS total_ns FROM kernels WHERE core IN ('AI_CORE', 'MIX_AIC') AND blocks > 0 GROUP BY ALL)
  GROUP BY rank
)

SELECT rank, coalesce(cube_cores, blocks)::BIGINT AS cores FROM ranks LEFT JOIN used USING (rank)
