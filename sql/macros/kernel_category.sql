-- The kind of work that a kernel does, alike for NPUs and GPUs: by the operator that launched it, else by its own name.
CREATE MACRO kernel_category(operator, is_backward, kernel, core) AS CASE
  WHEN regexp_matches(kernel, '(?i)paged_?attention') THEN 'paged attention'
  WHEN regexp_matches(kernel, '^aclnnInplaceCopy.*TensorMove') THEN 'tensor move'
  WHEN regexp_matches(kernel, '(?i)AllGatherMatmul|MatmulReduceScatter|MatmulAllReduce') THEN 'fused matmul and communication'
  WHEN regexp_matches(concat(operator, ' ', kernel), '(?i)flash_?att|fusion_attention|efficient_attention|fmha|dot_product_att|InferAttention')
    THEN if(is_backward OR regexp_matches(concat(operator, kernel), '(?i)bwd|back|grad'), 'attention, backward', 'attention, forward')
  WHEN regexp_matches(coalesce(operator, kernel), '(?i)^aten::_?(cudnn_|miopen_)?conv(\d|olution|_tr)|^conv(\d|olution)')
    THEN if(is_backward OR regexp_matches(concat(operator, kernel), '(?i)back|grad'), 'convolution, backward', 'convolution, forward')
  WHEN regexp_matches(coalesce(operator, ''), '^aten::(addmm|baddbmm|bmm|mm|matmul|linear)$') OR regexp_matches(kernel, '(?i)matmul|gemm')
    THEN 'matmul'
  WHEN core IN ('AI_CORE', 'MIX_AIC') THEN 'other cube'
  WHEN core = 'AI_CPU' THEN 'AI CPU'
  WHEN regexp_matches(kernel, '(?i)(^|_|aclnn)cast|transdata|transpose') THEN 'conversion'
  ELSE 'vector'
END
