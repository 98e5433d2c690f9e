-- Kernels on tensors as wide as the vocabulary: the output layer and the loss.
-- Needs: _kernel_groups
-- Feeds: claims
--
-- The vocabulary is the last side of what a softmax or a loss takes, if a product has that side too. Attention's scores
-- are square. A fused loss still passes over the logits forward and backward, so its two costliest kernels stay.
WITH shaped AS MATERIALIZED (
  SELECT _kernel_groups.*, category IS NOT DISTINCT FROM 'matmul' AS is_product, tensor_shapes(input_shapes) AS shapes
  FROM _kernel_groups
  JOIN kernel_kinds USING (op_type)
  WHERE regexp_matches(input_shapes, '\d{5}')
),

vocabulary AS (
  SELECT max(shapes[1][-1]) AS words
  FROM shaped
  WHERE regexp_matches(op_type, '(?i)softmax|^exp$|cross_?entropy|nll_?loss|argmax')
    AND shapes[1][-1] >= getvariable('_smallest_vocabulary') AND shapes[1][-1] <> shapes[1][-2]
    AND shapes[1][-1] IN (SELECT unnest(flatten(shapes)) FROM shaped WHERE is_product)
),

wide AS (
  SELECT
    shaped.*, words, NOT is_product AND shapes[1][-1] = words AS is_loss,
    is_loss AND dense_rank() OVER (PARTITION BY rank, is_loss ORDER BY total_ns DESC, pool) > 2 AS is_fusible
  FROM shaped, vocabulary
  WHERE list_contains(flatten(shapes), words)
),

ranks_with_logits AS (
  SELECT rank, sum(wide.total_ns) FILTER (is_loss) / steps AS loss_ns, count_if(is_fusible) > 1 AS is_unfused
  FROM wide
  JOIN _rank_budgets USING (rank)
  GROUP BY rank, computing_ns, steps
  HAVING sum(wide.total_ns) >= getvariable('_heavy_output_share') * computing_ns AND loss_ns > 0
)

SELECT
  rank, 'output layer'::VARCHAR AS subject, budget, pool, calls, total_ns,
  if(is_unfused, total_ns * is_fusible::INTEGER, NULL)::BIGINT AS saved_ns, if(is_fusible, calls, 0)::BIGINT AS saved_calls,
  if(is_unfused, 'advice_unfused_loss', 'advice_output_layer') AS message_key,
  json_object('words', words::BIGINT, 'loss', round(loss_ns)) AS message_args,
  if(is_unfused, 'fix_unfused_loss', 'fix_output_layer')::VARCHAR AS action_key
FROM wide
JOIN ranks_with_logits USING (rank)
