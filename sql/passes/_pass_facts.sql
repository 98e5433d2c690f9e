-- What each pass is, as far as its own rank can tell.
-- Scope: rank
-- Grain: rank, step
-- Needs: _pass_parts
--
-- A server goes on decoding its requests, so a pass with prompts and no fewer requests than the last decode is mixed.
-- A step that the job marked may hold many passes, and is then of no one kind. A span says its own, as of several drafts.
WITH sums AS (
  SELECT
    rank, step, max(layer) AS layers, sum(kernels) AS kernels, sum(kernels) FILTER (is_in_graph) AS graph_kernels,
    bool_or(is_in_graph) FILTER (part = 'layers') AS is_graph,
    bool_and(is_in_graph) FILTER (role = 'attention') AS is_whole_graph,
    bool_or(role = 'sampling') AS samples, bool_or(role = 'embedding') AS embeds,
    bool_or(role = 'embedding' AND part = 'layers') AND bool_or(role = 'sampling' AND part = 'layers') AS holds_several,
    sum(total_ns) FILTER (role = 'attention') AS attention_ns,
    min(start_ns) FILTER (part = 'layers') AS layers_start_ns, max(end_ns) FILTER (part = 'layers') AS layers_end_ns
  FROM _pass_parts
  GROUP BY rank, step
  QUALIFY step IS NOT NULL OR count(*) OVER (PARTITION BY rank) = 1
),

passes AS (
  SELECT
    sums.*, said_phase, tokens, requests,
    if(shown_phase IS NULL AND is_whole_graph AND tokens IS NOT NULL, 'decode', shown_phase) AS shown_phase,
    -- A lone pass that was embedded and never sampled was not seen to its end.
    coalesce(is_cut, sums.step IS NULL AND embeds AND NOT samples AND is_whole_graph IS true) AS is_cut
  FROM sums
  LEFT JOIN _pass_sizes AS sizes ON sizes.rank = sums.rank AND sizes.step IS NOT DISTINCT FROM sums.step
  LEFT JOIN inferred_steps AS inferred ON inferred.rank = sums.rank AND inferred.step = sums.step
),

placed AS (
  SELECT
    *,
    NOT is_cut AND layers <= getvariable('_draft_layer_share') * max(layers) OVER own AS is_draft,
    last(if(shown_phase = 'decode', requests, NULL) IGNORE NULLS) OVER (own ORDER BY step) AS decoding,
    bool_or(samples) OVER own AS ever_samples
  FROM passes
  WINDOW own AS (PARTITION BY rank)
)

SELECT
  rank,
  step,
  CASE
    WHEN holds_several THEN said_phase
    WHEN is_draft THEN 'draft'
    WHEN said_phase IS NOT NULL THEN said_phase
    WHEN ever_samples AND NOT samples AND NOT is_cut AND coalesce(shown_phase, 'decode') = 'decode' THEN 'dummy'
    WHEN shown_phase = 'extend' THEN if(requests >= decoding AND tokens % requests > 0, 'mixed', 'prefill')
    ELSE shown_phase
  END::VARCHAR AS phase,
  (said_phase IS NOT NULL)::BOOLEAN AS is_phase_said,
  if(holds_several, NULL, tokens)::BIGINT AS tokens,
  if(holds_several, NULL, requests)::BIGINT AS requests,
  is_cut::BOOLEAN AS is_cut,
  samples::BOOLEAN AS samples,
  CASE WHEN is_graph THEN if(is_whole_graph IS false, 'piecewise', 'graph') WHEN NOT is_graph THEN 'eager' END::VARCHAR AS mode,
  layers::BIGINT AS layers,
  kernels::BIGINT AS kernels,
  if(is_graph IS NULL, NULL, coalesce(graph_kernels, 0))::BIGINT AS graph_kernels,
  attention_ns::BIGINT AS attention_ns,
  layers_start_ns::BIGINT AS layers_start_ns,
  layers_end_ns::BIGINT AS layers_end_ns
FROM placed
