-- The tokens that each rank's experts got in each step, against the rest of its expert parallel group.
-- Grain: rank, step
-- Needs: operator_work
--
-- Tokens are the rows of a GroupedMatmul's data. Where it makes a weight's gradient, the first input may be transposed.
WITH loads AS (
  SELECT
    rank, step,
    sum(calls * tensor_shapes(input_shapes)[if(len(tensor_shapes(output_shapes)[1]) = 3, 2, 1)][1]) AS tokens,
    sum(calls) AS calls,
    sum(total_ns) AS total_ns
  FROM operator_work
  SEMI JOIN (FROM kernel_kinds WHERE category = 'matmul' AND nature = 'expert') USING (op_type)
  WHERE input_shapes IS NOT NULL
  GROUP BY ALL
),

expert_groups AS (
  SELECT rank, arg_max(members, role) AS members FROM declared_groups WHERE role IN ('exp', 'ep') GROUP BY rank
)

SELECT
  loads.rank,
  loads.step,
  members::BIGINT[] AS members,  -- Its expert parallel group; NULL where none is declared, and its peers are then its stage.
  loads.tokens::BIGINT AS tokens,  -- Summed over all grouped products, so each token counts once for each.
  calls,
  total_ns,
  (loads.tokens / nullif(avg(loads.tokens) OVER (PARTITION BY job_step, members, stage), 0))::DOUBLE AS load  -- Over the mean of its captured peers.
FROM loads
LEFT JOIN expert_groups USING (rank)
LEFT JOIN layout USING (rank)
LEFT JOIN step_facts AS facts ON facts.rank = loads.rank AND facts.step IS NOT DISTINCT FROM loads.step
ORDER BY loads.rank, loads.step
