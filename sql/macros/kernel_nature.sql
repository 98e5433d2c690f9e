-- What, beside its shapes and the device, decides a kernel's time: waiting for peers inside it (fused), the tokens
-- routed to it (expert), the lengths packed into it (attention), or nothing (dense).
CREATE MACRO kernel_nature(op_type) AS CASE
  WHEN regexp_matches(op_type, '(?i)all_?reduce|all_?gather|reduce_?scatter|all_?to_?all|MoeDistribute|hccl|hcom') THEN 'fused'
  WHEN regexp_matches(op_type, '(?i)grouped_?mat|gmm|moe|expert') THEN 'expert'
  WHEN regexp_matches(op_type, '(?i)attention|attn') THEN 'attention'
  ELSE 'dense'
END
