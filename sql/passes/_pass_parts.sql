-- The kernels of each pass, summed by layer, role and whether a graph replayed them.
-- Scope: rank
-- Needs: _served_operators
--
-- A layer has one run of attention kernels: the few products within such a run, as of latent attention, begin no other.
-- It begins as many products before that run as the pass's first layer does, and the last is as long as the one before.
WITH graph_launches AS (
  SELECT DISTINCT rank, connection_id, true AS is_replayed FROM api_calls WHERE is_graph_launch(name) AND connection_id IS NOT NULL
),

roles AS (
  SELECT rank, step, kernel_id, start_ns, duration_ns, stream, issued_ns, op_state, model_id, is_replayed,
    if(is_communication, 'communication', kernel_role(name, coalesce(kernels.op_type, name), input_shapes, category, nature)) AS role
  FROM kernels
  SEMI JOIN _served_operators USING (rank)
  LEFT JOIN (SELECT DISTINCT op_type AS kind, category, nature FROM _served_operators) ON kind = coalesce(kernels.op_type, name)
  LEFT JOIN graph_launches USING (rank, connection_id)
),

counted AS MATERIALIZED (
  SELECT
    *, coalesce(step, -1) AS pass,
    count_if(role IN ('product', 'experts', 'exchange')) OVER (PARTITION BY rank ORDER BY kernel_id ROWS UNBOUNDED PRECEDING) AS products
  FROM roles
),

-- A Triton kernel in a graph is known only by its stream.
graph_streams AS (
  SELECT rank, stream, true AS is_graph_stream FROM counted GROUP BY rank, stream HAVING 2 * count_if(is_graph_kernel(model_id, op_state)) > count(*)
),

-- A draft may have further heads, each of which embeds the token before.
further_heads AS (
  SELECT rank, pass, min(kernel_id) AS further_id
  FROM (
    FROM (FROM counted WHERE role IN ('attention', 'embedding'))
    QUALIFY kernel_id > max(kernel_id) FILTER (role = 'attention') OVER (PARTITION BY rank, pass)
  )
  GROUP BY ALL
),

passes AS (
  SELECT
    rank, pass, min(products) FILTER (role = 'product') AS first_product, max(kernel_id) AS last_id,
    if(bool_or(role = 'sampling'), max(kernel_id) FILTER (role = 'product' AND (kernel_id > further_id) IS NOT true), NULL) AS head_id
  FROM counted
  LEFT JOIN further_heads USING (rank, pass)
  GROUP BY ALL
),

anchors AS (
  SELECT rank, pass, products, row_number() OVER in_pass AS layer, products - first(products) OVER in_pass AS further
  FROM (
    FROM (
      SELECT *, products - lag(products) OVER (PARTITION BY rank, pass ORDER BY products) AS apart
      FROM (SELECT DISTINCT rank, pass, products FROM counted WHERE role = 'attention')
    )
    QUALIFY apart IS NULL OR apart >= getvariable('_least_layer_products') OR 2 * apart > quantile_disc(apart, 0.75) OVER (PARTITION BY rank, pass)
  )
  WINDOW in_pass AS (PARTITION BY rank, pass ORDER BY products)
),

layers AS (
  SELECT
    anchors.rank, anchors.pass AS layer_pass, layer, first_id,
    coalesce(lead(first_id) OVER in_pass, least(2 * first_id - lag(first_id) OVER in_pass, if(head_id > first_id, head_id, NULL), last_id + 1)) AS after_id
  FROM anchors
  JOIN passes USING (rank, pass)
  JOIN (
    SELECT rank, pass, products, min(kernel_id) FILTER (role IN ('product', 'experts', 'exchange', 'attention')) AS first_id FROM counted GROUP BY ALL
  ) AS firsts
    ON firsts.rank = anchors.rank AND firsts.pass = anchors.pass AND firsts.products = least(first_product + further, anchors.products)
  WINDOW in_pass AS (PARTITION BY anchors.rank, anchors.pass ORDER BY layer)
)

SELECT
  counted.rank,
  step,
  CASE WHEN layer_pass IS DISTINCT FROM pass THEN 'before' WHEN kernel_id < after_id THEN 'layers' ELSE 'after' END::VARCHAR AS part,
  if(layer_pass = pass AND kernel_id < after_id, layer, NULL)::BIGINT AS layer,
  role::VARCHAR AS role,
  CASE
    WHEN is_replayed OR is_graph_kernel(model_id, op_state) OR (is_graph_stream AND op_state IS NULL) THEN true
    WHEN op_state IS NOT NULL OR issued_ns IS NOT NULL THEN false
  END::BOOLEAN AS is_in_graph,
  count(*)::BIGINT AS kernels,
  sum(duration_ns) AS total_ns,
  min(start_ns)::BIGINT AS start_ns,
  max(start_ns + duration_ns)::BIGINT AS end_ns
FROM counted
LEFT JOIN graph_streams USING (rank, stream)
ASOF LEFT JOIN layers ON layers.rank = counted.rank AND first_id <= kernel_id
GROUP BY ALL
