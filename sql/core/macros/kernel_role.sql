-- The part that a compute kernel plays in a model. Readers find unmarked steps by it, so a change needs new versions of them.
--
-- A gather is an embedding if its table has the size of a vocabulary: 30,000 rows or more, of 512 values or more.
CREATE MACRO kernel_role(name, op_type, input_shapes, category, nature) AS CASE
  WHEN regexp_matches(op_type, '(?i)Metadata') THEN 'other'
  WHEN is_expert_exchange(op_type) THEN 'exchange'
  WHEN nature = 'attention' THEN 'attention'
  WHEN nature = 'expert' THEN if(category = 'matmul', 'experts', 'routing')
  WHEN category IN ('matmul', 'convolution', 'fused matmul and communication') THEN 'product'
  WHEN nature = 'meeting' THEN 'communication'
  WHEN regexp_matches(name || op_type, '(?i)(^|[^h])adam|addcdiv|sgd|Apply(Momentum|RMSProp|Lamb|Ada)') THEN 'optimizer'
  WHEN is_backward_kernel(op_type) THEN 'other'
  WHEN regexp_matches(name || op_type, '(?i)embedding') AND NOT regexp_matches(name || op_type, '(?i)rotary|rope') THEN 'embedding'
  WHEN regexp_matches(op_type, '^GatherV\d$') AND tensor_shapes(input_shapes)[1][1] >= 30_000 AND tensor_shapes(input_shapes)[1][2] >= 512 THEN 'embedding'
  WHEN regexp_matches(op_type, '(?i)argmax|TopKTopP|multinomial|(rejection|greedy|random|gumbel)\w*_sampl|SamplingFrom') THEN 'sampling'
  WHEN regexp_matches(op_type, '(?i)(rms|layer)_?norm') THEN 'norm'
  ELSE 'other'
END
