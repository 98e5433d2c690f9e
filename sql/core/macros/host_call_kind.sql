-- What a host call does, from its `kind` in `framework_calls` (or 'api') and its name. NULL for ordinary work.
CREATE MACRO host_call_kind(kind, name) AS CASE
  WHEN kind = 'gc' OR regexp_matches(name, '(?i)^(python )?gc$|gc\.collect|^<built-in function collect>|garbage') THEN 'garbage_collection'
  WHEN regexp_matches(name, '(?i)data_?load|get_batch') THEN 'data_loading'
  WHEN regexp_matches(name, '(?i)^gloo:|barrier') THEN 'waiting'
  WHEN regexp_matches(name, '(?i)SyncBatchNorm') THEN 'syncbn'
  -- "Compiled" names code that runs after it was compiled, and "Compileopt" only sets an option.
  WHEN kind <> 'python' AND regexp_matches(name, '(?i)compile([^do]|$)') THEN 'compiling'
  -- A Python function that only has the word in its name may do work of any kind.
  WHEN kind = 'python' AND regexp_matches(name, ': \w*synchroni[sz]e_') THEN NULL
  WHEN regexp_matches(name, '(?i)synchroni[sz]e|^aten::(item|_local_scalar_dense)$') THEN 'synchronising'
  WHEN kind IN ('enqueue', 'dequeue') OR (kind = 'api' AND regexp_matches(name, '(?i)launch|^aclnn|^hcom')) THEN 'launching'
  WHEN regexp_matches(name, '^(aclMallocMemInner|(aclrt|cuda|hip)(Malloc|Free)(Physical|Align32)?)$') THEN 'memory'
  WHEN regexp_matches(name, '^Optimizer\.step#(AdamW?|AdamP|BertAdam|SGD|Adadelta|Lamb|RMSprop(TF)?)\.step$') THEN 'optimizer'
  WHEN regexp_matches(name, '^aten::(softmax|rsqrt|neg|silu|sigmoid|gelu|reciprocal|layer_norm|argsort)$') THEN 'unfused'
END
