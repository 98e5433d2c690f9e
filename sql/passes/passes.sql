-- Each forward pass of a server on each rank: what it is, and its time before, in and after the layers.
-- Grain: rank, step
-- Needs: _pass_facts
-- Audit: parts_add_up: pass_ns = before_ns + layers_ns + after_ns
SELECT
  rank,
  step,
  job_step,
  phase,
  tokens,
  requests,  -- Requests in the batch; NULL where that is not known.
  mode,  -- graph, piecewise (attention runs between graphs) or eager; NULL where that is not known.
  is_cut,  -- The capture began or ended within it.
  (
    is_counted AND NOT is_cut AND (row_number() OVER (alike ORDER BY step) > 1 OR count(*) OVER alike <= getvariable('_least_like_passes'))
  )::BOOLEAN AS is_typical,  -- Whole, and not the warm-up: the first of its phase and mode, where there are more than three.
  layers,  -- Layers seen in it.
  kernels,  -- Kernels in it.
  graph_kernels,  -- Those of its kernels that a graph replayed.
  first_ns AS start_ns,
  (end_ns - first_ns)::BIGINT AS pass_ns,  -- From its first kernel to the end of its last.
  if(step > min(step) OVER (PARTITION BY rank), first_ns - start_ns, NULL)::BIGINT AS between_ns,  -- Idle since the pass before.
  (layers_start_ns - first_ns)::BIGINT AS before_ns,  -- Until the first layer: preparing inputs, and the embedding.
  (least(layers_end_ns, end_ns) - layers_start_ns)::BIGINT AS layers_ns,  -- From the first layer to the end of the last.
  if(layers > 0, greatest(end_ns - layers_end_ns, 0), NULL)::BIGINT AS after_ns,  -- After the last layer: the head and sampling.
  before_idle_ns,  -- Idle within `before_ns`.
  layers_idle_ns,  -- Idle within `layers_ns`.
  after_idle_ns  -- Idle within `after_ns`.
FROM (
  SELECT facts.*, own.* EXCLUDE (run, rank, step, phase, tokens, is_cut), times.* EXCLUDE (run, rank, step)
  FROM _pass_facts AS own
  JOIN _pass_times AS times ON times.rank = own.rank AND times.step IS NOT DISTINCT FROM own.step
  JOIN step_facts AS facts ON facts.rank = own.rank AND facts.step IS NOT DISTINCT FROM own.step
)
WINDOW alike AS (PARTITION BY rank, phase, mode, is_counted AND NOT is_cut)
ORDER BY rank, step
