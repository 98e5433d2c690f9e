-- Attention that keeps neither cube nor vector busy, and whether its head size or sequence length may be why.
-- Needs: _pipe_claims
-- Feeds: claims
--
-- The layout is not recorded. The last side is the head size or a multiple of it, and the longest other the sequence.
WITH queries AS (
  SELECT *, tensor_shapes(input_shapes)[1] AS query FROM _pipe_claims WHERE family = 'attention'
)

SELECT
  rank, subject, budget, pool, calls, total_ns, saved_ns, message_key, message_args,
  CASE
    WHEN query[-1] % 128 <> 0 OR (len(query) = 4 AND list_max(query[:3]) % 128 <> 0) THEN 'fix_attention_shape'
    -- The 2048 x 2048 mask is the causal one.
    WHEN starts_with(subject, 'FlashAttentionScore') AND NOT list_contains(tensor_shapes(input_shapes)[4:], [2048, 2048]::DOUBLE[])
      THEN 'fix_attention_mask'
    ELSE 'fix_attention'
  END::VARCHAR AS action_key
FROM queries
