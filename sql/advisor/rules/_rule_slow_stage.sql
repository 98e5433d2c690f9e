-- A heavy pipeline stage, with the split of layers that evens it out best.
-- Needs: slow_stages
-- Feeds: claims
--
-- A stage runs attention backward once for each layer and micro-batch. A layer costs what it does on the stage with
-- the least other work, and the rest stays where it is. The best split gives each next layer to the stage that it leaves lightest.
WITH counted AS (
  SELECT rank, step, op_type, sum(calls) AS calls
  FROM operator_steps
  SEMI JOIN (FROM kernel_kinds WHERE category = 'attention' AND is_backward) USING (op_type)
  GROUP BY ALL
),

stages AS (
  SELECT
    stage, computing_ns, coalesce(kernel_ratio, 1) AS slowness,
    nullif(coalesce(
      (
        SELECT mode(calls / nullif(backward_passes, 0)) FROM counted JOIN pipeline_bubbles AS bubbles USING (rank, step)
        WHERE list_contains(loads.ranks, rank)
      ),
      getvariable('num_layers') / count(*) OVER ()
    ), 0) AS layers
  FROM stage_loads AS loads
),

costs AS (
  SELECT *, slowness * min(computing_ns / slowness / layers) OVER () AS layer_ns, sum(layers) OVER () AS all_layers
  FROM stages
  QUALIFY bool_and(coalesce(layers = round(layers) AND layers <= 1000, false)) OVER ()
    AND count(*) OVER () = coalesce((SELECT pp FROM parallel_sizes), max(stage) OVER () + 1)
),

chosen AS (
  SELECT stage, layers, n, computing_ns + (n - layers) * layer_ns AS load_ns
  FROM (SELECT *, unnest(range(1, all_layers::BIGINT + 1)) AS n FROM costs)
  QUALIFY row_number() OVER (ORDER BY n > 1, load_ns, n > layers, stage) <= all_layers
),

split AS (
  SELECT list(n ORDER BY stage) AS better, list(layers::BIGINT ORDER BY stage) AS present, max(load_ns) AS new_ns
  FROM (SELECT stage, layers, max(n) AS n, max(load_ns) AS load_ns FROM chosen GROUP BY ALL)
),

judged AS (
  SELECT *, new_ns < 0.99 * old_ns AS is_better
  FROM (FROM slow_stages ORDER BY computing_ns DESC, stage LIMIT 1), split,
    (SELECT max(computing_ns) AS old_ns, avg(computing_ns) AS even_ns FROM stage_loads)
)

SELECT
  ranks,
  ('stage ' || stage)::VARCHAR AS subject,
  'job'::VARCHAR AS budget,
  balanced_gain_ns::BIGINT AS gain_ns,
  message_key,
  json_merge_patch(
    message_args, json_object('split', better, 'present', present, 'move', round(1 - even_ns / old_ns, 4))
  ) AS message_args,
  CASE WHEN is_better THEN 'fix_split' WHEN NOT is_better THEN 'fix_stage_finer' ELSE 'fix_stage' END::VARCHAR AS action_key
FROM judged
