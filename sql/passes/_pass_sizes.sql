-- What the span and the shapes of each pass say of its kind, its tokens and its requests.
-- Scope: rank
-- Grain: rank, step
-- Needs: _served_operators
--
-- Inputs 6, 7 and 15 of FusedInferAttentionScore have a row for each request. Its keys are the whole cache, unless they
-- have as many rows as the query: then the pass read no cache.
WITH embeddings AS (
  -- Only its name tells an embedding whose vocabulary is spread over many ranks.
  SELECT rank, step, 'embedding' AS role, tensor_shapes(arg_min(input_shapes, kernel_id)) AS shapes
  FROM (FROM kernels WHERE regexp_matches(op_type, '(?i)gather|embedding') AND NOT is_communication)
  SEMI JOIN _served_operators USING (rank)
  WHERE kernel_role(name, op_type, input_shapes, NULL, 'dense') = 'embedding'
  GROUP BY rank, step
),

shaped AS (
  SELECT *, tensor_shapes(input_shapes) AS shapes FROM _served_operators WHERE role IN ('attention', 'sampling')
  UNION ALL BY NAME FROM embeddings
),

calls AS (
  SELECT
    *,
    if(role = 'attention' AND regexp_matches(op_type, '^(FusedInfer|FlashAttentionScore|IncreFlash|PromptFlash|(KvQuant)?Sparse)'), shapes[1], NULL) AS query,
    CASE
      WHEN role = 'embedding' AND len(shapes[2]) > 0 THEN list_product(shapes[2])
      WHEN len(query) = 4 THEN query[1] * query[3]
      -- Batch, sequence and hidden size; or tokens, heads and the size of a head.
      WHEN len(query) = 3 THEN query[1] * if(query[3] > 576, query[2], 1)
    END AS tokens,
    if(NOT starts_with(op_type, 'FusedInfer'), NULL, coalesce(shapes[15][1], shapes[6][1], shapes[7][1], if(len(query) = 4 OR query[3] > 576, query[1], NULL))) AS requests,
    CASE
      WHEN role <> 'attention' THEN NULL
      WHEN tokens = requests THEN 'decode'
      WHEN starts_with(op_type, 'FusedInfer') AND shapes[2][1] = query[1] AND len(shapes[15]) IS DISTINCT FROM 2 THEN 'prefill'
      WHEN tokens % requests = 0 AND tokens <= getvariable('_most_decoded_tokens') * requests THEN 'decode'
      WHEN tokens > requests THEN 'extend'
      WHEN regexp_matches(op_type, '(?i)paged_?attention(_|$|mask)|incre|decode|recurrent') THEN 'decode'
      WHEN regexp_matches(op_type, '(?i)prompt|unpad|prefill|SelfAttention') THEN 'prefill'
    END AS phase
  FROM shaped
),

of_shapes AS (
  SELECT
    rank, step,
    coalesce(max(tokens) FILTER (role = 'embedding'), sum(DISTINCT tokens) FILTER (role = 'attention')) AS tokens,
    sum(DISTINCT requests) AS requests,
    max(shapes[1][1]) FILTER (role = 'sampling' AND len(shapes[1]) = 2) AS sampled,
    list(DISTINCT phase) FILTER (phase IS NOT NULL) AS phases
  FROM calls
  GROUP BY rank, step
),

of_spans AS (
  SELECT
    rank, step,
    list_transform(regexp_extract_all(span, '(?:context|generation)_(\d{1,9})', 1), lambda size: size::BIGINT) AS counts,
    list_transform(regexp_extract_all(span, '\((?:sq)?(\d{1,9})', 1), lambda size: size::BIGINT) AS sizes,
    regexp_extract(span, '^step\[(\w+)', 1) AS mode,
    coalesce(list_sum(counts), TRY_CAST(regexp_extract(span, 'bs=(\d+)', 1) AS BIGINT)) AS requests,
    CASE
      WHEN len(counts) = 2 THEN CASE WHEN counts[1] = 0 THEN if(counts[2] = 0, 'dummy', 'decode') WHEN counts[2] = 0 THEN 'prefill' ELSE 'mixed' END
      WHEN span = 'draft_token' OR starts_with(mode, 'DRAFT') THEN 'draft'
      WHEN mode IN ('DECODE', 'TARGET_VERIFY') THEN 'decode'
      WHEN mode IN ('EXTEND', 'SPLIT_PREFILL') THEN 'prefill'
      WHEN mode = 'MIXED' THEN 'mixed'
      WHEN mode = 'IDLE' THEN 'dummy'
    END AS phase,
    coalesce(
      TRY_CAST(regexp_extract(span, '(?:^execute_|toks=)(\d+)', 1) AS BIGINT), list_sum(sizes), if(mode = 'DECODE', requests, NULL)
    ) AS tokens
  FROM inferred_steps
)

SELECT
  rank,
  step,
  of_spans.phase::VARCHAR AS said_phase,
  CASE
    WHEN len(phases) > 1 AND 'decode' IN phases THEN 'mixed'
    WHEN len(phases) > 0 THEN list_min(phases)
    WHEN of_shapes.tokens = sampled THEN 'decode'
    WHEN of_shapes.tokens > getvariable('_most_decoded_tokens') * sampled THEN 'extend'
  END::VARCHAR AS shown_phase,  -- extend where some request has a prompt, and others may decode.
  coalesce(of_spans.tokens, of_shapes.tokens)::BIGINT AS tokens,
  coalesce(of_spans.requests, of_shapes.requests, sampled)::BIGINT AS requests
FROM (FROM of_shapes UNION ALL BY NAME SELECT rank, step FROM of_spans ANTI JOIN of_shapes USING (rank, step)) AS of_shapes
LEFT JOIN of_spans USING (rank, step)
