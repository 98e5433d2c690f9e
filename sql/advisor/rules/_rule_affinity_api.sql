-- Runs of framework operators, and optimizers, for which torch_npu has one fused call.
-- Scope: rank
-- Needs: framework_calls, _host_topics
-- Feeds: claims
--
-- It claims no time: what their kernels and launches cost is under `fusible_sequence` and `host_bound`.
WITH patterns(api, pattern) AS (
  VALUES
    ('npu_fusion_attention', 'matmul (add )?((mul|div) )?((masked_fill|add) )?softmax (to )?(dropout )?matmul'),
    ('npu_scaled_masked_softmax', '(mul masked_fill softmax|softmax (mul )?masked_fill)'),
    ('npu_rotary_mul', '(chunk|slice) neg cat (mul ){0,2}add'),
    ('npu_rms_norm', '(pow )?(mean )?(add )?rsqrt mul'),
    ('npu_swiglu', '(slice|chunk) (silu mul|mul silu|sigmoid mul mul)'),
    ('npu_geglu', '(slice|chunk) (gelu mul|mul gelu)'),
    ('fast_gelu', 'gelu'),
    ('npu_group_norm_silu', 'group_norm silu'),
    ('npu_add_layer_norm', 'add layer_norm'),
    ('npu_confusion_transpose', '(permute|transpose) contiguous (reshape|view)'),
    ('npu_moe_token_permute', 'argsort argsort index_select'),
    ('optim.NpuFusedAdamW.clip_grad_norm_fused_', 'add reciprocal mul')
),

outermost AS (
  SELECT rank, thread, start_ns, rtrim(name[7:], '_') AS word
  FROM framework_calls
  SEMI JOIN (FROM _host_topics WHERE topic = 'unfused') USING (rank)
  WHERE kind = 'operator' AND starts_with(name, 'aten::')
  QUALIFY start_ns >= coalesce(max(start_ns + duration_ns) OVER (
    PARTITION BY rank, thread ORDER BY start_ns, duration_ns DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
  ), start_ns)
),

matched AS (
  SELECT rank, api, sum(len(regexp_extract_all(words, '\b' || pattern || '\b'))) AS calls
  FROM (SELECT rank, string_agg(word, ' ' ORDER BY start_ns) AS words FROM outermost GROUP BY rank, thread), patterns
  GROUP BY ALL
  UNION ALL
  SELECT rank, 'optim.NpuFused' || regexp_extract(subject, '#(\w+)', 1), calls FROM _host_topics WHERE topic = 'optimizer'
)

SELECT
  rank, ('torch_npu.' || api)::VARCHAR AS subject, 'computing'::VARCHAR AS budget, calls, true::BOOLEAN AS is_always,
  'advice_fused_api' AS message_key, 'fix_fused_api'::VARCHAR AS action_key
FROM matched
WHERE calls > 0 AND rank IN (SELECT rank FROM rank_facts WHERE platform = 'npu' AND framework = 'pytorch')
