-- Which of the advisor's rules a host call concerns, if any.
CREATE MACRO host_topic(kind, name) AS CASE
  WHEN kind = 'gc' THEN 'garbage_collection'
  WHEN regexp_matches(name, '(?i)data_?load|get_batch') THEN 'data_loading'
  WHEN regexp_matches(name, '(?i)SyncBatchNorm') THEN 'syncbn'
  WHEN kind = 'python' THEN NULL
  WHEN regexp_matches(name, '^aclopCompile|^opCompile') THEN 'compiling'
  WHEN regexp_matches(name, '^(aclrt|cuda|hip|rt).*Synchronize|^aten::(item|_local_scalar_dense)$') THEN 'synchronising'
  WHEN regexp_matches(name, '^(aclMallocMemInner|(aclrt|cuda|hip)(Malloc|Free)(Physical|Align32)?)$') THEN 'memory'
  WHEN regexp_matches(name, '^Optimizer\.step#(AdamW|Adam|AdamP|BertAdam|SGD|Adadelta|Lamb|RMSprop|RMSpropTF)\.step$') THEN 'optimizer'
  WHEN regexp_matches(name, '^aten::(softmax|rsqrt|neg|silu|sigmoid|gelu|reciprocal|layer_norm|argsort)$') THEN 'unfused'
END
