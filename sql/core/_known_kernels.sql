-- The kernels that tracelake knows by name. The first rule that fits counts, and a user's rules come before these.
-- Feeds: kernel_rules
SELECT position::BIGINT AS position, pattern::VARCHAR AS pattern, category::VARCHAR AS category, nature::VARCHAR AS nature
FROM (
  VALUES
    (1, '(^|_)(TransData|Transpose|Cast)(_\d+)?$', 'conversion', 'dense'),
    (2, '(^|_)TensorMove$', 'tensor move', 'dense'),
    (3, '(?i)AllGatherMatmul|MatmulReduceScatter|MatmulAllReduce', 'fused matmul and communication', 'meeting'),
    (4, '(?i)all_?reduce|all_?gather|reduce_?scatter|all_?to_?all|hccl|hcom', 'communication in a kernel', 'meeting'),
    (5, '(?i)MoeDistribute|Dispatch(FFN|Gmm)Combine|cross_device_reduce', 'communication in a kernel', 'meeting'),
    (6, '(?i)paged_?attention', 'paged attention', 'attention'),
    -- It mixes the outputs of earlier layers, at a fixed cost for each token.
    (7, '(?i)attn_?res(idual)?(_|fwd|bwd|$)', NULL, 'dense'),
    (8, '(?i)attention|attn|flash_?(att|fwd|bwd|mla)|fmha|dot_product_att|gated_?delta|(recurrent|chunk)_?kda|RingMLA', 'attention', 'attention'),
    (9, '(?i)^aten::_?(cudnn_|miopen_)?conv(\d|olution|_tr)|^(aclnn)?conv(\d|olution)', 'convolution', 'dense'),
    (10, '(?i)grouped_?mat|gmm|(moe|expert).*(matmul|gemm)', 'matmul', 'expert'),
    (11, '(?i)matmul|gemm|^Cijk_|^nvjet|^aten::(addmm|baddbmm|bmm|mm|linear)$', 'matmul', 'dense'),
    (12, '(?i)moe|expert', NULL, 'expert')
) AS rules(position, pattern, category, nature)
