-- A server's passes by phase and mode, over all ranks. Times are of the typical passes, or of all where none is.
-- Grain: phase, mode
-- Needs: passes
WITH kinds AS (
  SELECT *, count(*) OVER kind AS all_passes, count(DISTINCT rank) OVER kind AS rank_count, sum(pass_ns) OVER kind / sum(pass_ns) OVER () AS share
  FROM passes
  WINDOW kind AS (PARTITION BY phase, mode)
  QUALIFY is_typical OR NOT bool_or(is_typical) OVER kind
)

SELECT
  phase,
  mode,  -- As in `passes`.
  any_value(all_passes)::BIGINT AS passes,  -- Passes of this kind, summed over ranks.
  any_value(rank_count)::BIGINT AS rank_count,  -- Ranks that ran any.
  any_value(share)::DOUBLE AS share,  -- Of the time in all passes.
  bool_and(is_cut)::BOOLEAN AS is_cut,  -- None was captured whole.
  quantile_disc(tokens, 0.5)::BIGINT AS tokens,  -- Of the median pass.
  min(tokens)::BIGINT AS least_tokens,  -- Of the smallest pass.
  max(tokens)::BIGINT AS most_tokens,  -- Of the largest.
  mode(layers)::BIGINT AS layers,  -- Layers in a pass.
  median(pass_ns)::BIGINT AS median_ns,  -- Of `pass_ns`.
  quantile_cont(pass_ns, 0.99)::BIGINT AS p99_ns,  -- Its 99th percentile.
  median(between_ns)::BIGINT AS between_ns,  -- This and the times after it are medians of the columns of `passes`.
  median(before_ns)::BIGINT AS before_ns,  -- Before the layers.
  median(layers_ns)::BIGINT AS layers_ns,  -- In them.
  median(after_ns)::BIGINT AS after_ns,  -- After them.
  median(before_idle_ns)::BIGINT AS before_idle_ns,  -- Idle within `before_ns`.
  median(layers_idle_ns)::BIGINT AS layers_idle_ns,  -- Idle within `layers_ns`.
  median(after_idle_ns)::BIGINT AS after_idle_ns,  -- Idle within `after_ns`.
  (sum(tokens) / sum(pass_ns + coalesce(if(phase = 'prefill', 0, between_ns), 0)) * if(phase = 'dummy', NULL, 1e9))::DOUBLE AS tokens_per_s  -- On one rank, with the idle time before each pass but a prefill.
FROM kinds
GROUP BY phase, mode
ORDER BY share DESC
