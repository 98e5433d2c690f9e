-- The training trace: each run of a graph, split into data augmentation, forward and backward, and update.
-- Scope: rank
-- Grain: rank, model_id, iteration
-- Needs: reported_iterations
WITH ordered AS (
  SELECT *, if(lag(iteration) OVER runs = iteration - 1, lag(end_ns) OVER runs, NULL) AS previous_end_ns
  FROM reported_iterations
  WINDOW runs AS (PARTITION BY rank, model_id ORDER BY iteration)
),

reductions AS (
  SELECT rank, model_id, iteration, count(*) AS reductions, sum(duration_ns) AS reduction_ns
  FROM iteration_reductions
  GROUP BY ALL
)

SELECT
  ordered.rank AS rank,
  ordered.model_id::BIGINT AS model_id,  -- The graph; its number differs between ranks.
  ordered.iteration::BIGINT AS iteration,  -- Number of the run within its graph.
  start_ns,
  end_ns,
  (end_ns - start_ns)::BIGINT AS iteration_ns,  -- Its length as the dump gives it; some releases count the gap before it.
  (end_ns - previous_end_ns)::BIGINT AS period_ns,  -- Since the iteration before ended: the sum of the three parts.
  (forward_start_ns - previous_end_ns)::BIGINT AS data_augmentation_ns,  -- From then to the forward pass; NULL for the first.
  (backward_end_ns - forward_start_ns)::BIGINT AS forward_backward_ns,  -- Forward and backward; NULL in inference.
  (end_ns - backward_end_ns)::BIGINT AS update_ns,  -- Gradient aggregation and update, after the backward pass.
  reductions::BIGINT AS reductions,  -- Collectives that the trace marks.
  reduction_ns::BIGINT AS reduction_ns  -- Their summed time, which overlaps the parts.
FROM ordered
LEFT JOIN reductions
  ON reductions.rank = ordered.rank AND reductions.iteration = ordered.iteration
  AND reductions.model_id IS NOT DISTINCT FROM ordered.model_id
ORDER BY ordered.rank, end_ns
