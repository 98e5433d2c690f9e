-- What the run computes, as a fingerprint that a regression does not change.
-- Needs: operator_steps
--
-- It is made of the parallel sizes, the matrix products of a usual step, and how gradients are exchanged. Of the products
-- it takes their number and the dimensions that every step has, so that neither names nor the lengths of a batch count.
-- Products of two activations are left out, as attention becomes those when its kernel is swapped. Without shapes the
-- number of collectives stands in for the dimensions. A capture without products goes by all its operators.
--
-- Recomputation adds products but no backward kernel, so a second fingerprint counts those instead.
WITH counted AS (FROM _counted_steps),

calls AS MATERIALIZED (
  SELECT
    ops.*, nature, is_backward, tensor_shapes(input_shapes) AS shapes,
    coalesce(category LIKE '%matmul%' AND coalesce(len(shapes[2]) <= 2, true) OR category = 'convolution', false) AS is_product
  FROM operator_steps AS ops
  JOIN kernel_kinds USING (op_type)
  SEMI JOIN usual_steps('counted') AS usual ON usual.rank = ops.rank AND usual.step IS NOT DISTINCT FROM ops.step
),

marks AS MATERIALIZED (
  SELECT * FROM calls QUALIFY if(bool_or(is_product) OVER (), is_product AND nature <> 'expert', true)
),

counts AS (
  SELECT rank, quantile_disc(calls, 0.5) AS calls, count(*) AS steps
  FROM (SELECT rank, step, sum(calls) AS calls FROM marks GROUP BY ALL)
  GROUP BY rank
),

-- A dimension that ranks have only now and then, or that differs among them, is a length.
dimensions AS (
  SELECT size
  FROM (SELECT DISTINCT rank, step, unnest(flatten(shapes[:2])) AS size FROM marks)
  GROUP BY size
  HAVING count(*) = (SELECT count(DISTINCT (rank, step)) FROM marks WHERE shapes IS NOT NULL)
),

exchanges AS (
  SELECT
    count(*) AS collectives, count_if(kind ILIKE '%gather%') AS gathers, count_if(kind ILIKE '%scatter%') AS scatters
  FROM communication_ops AS ops
  SEMI JOIN usual_steps('counted') AS usual ON usual.rank = ops.rank AND usual.step IS NOT DISTINCT FROM ops.step
  GROUP BY rank, step
),

backward_counts AS (
  SELECT rank, op_type, quantile_disc(calls, 0.5) AS calls
  FROM (SELECT rank, step, op_type, sum(calls) AS calls FROM calls WHERE is_backward AND nature <> 'expert' GROUP BY ALL)
  GROUP BY ALL
),

model AS (
  SELECT json_array(
    (SELECT [tp, pp, dp, cp, ep] FROM parallel_sizes),
    (SELECT list(size ORDER BY size) FROM dimensions),
    (SELECT list(DISTINCT op_type ORDER BY op_type) FILTER (NOT is_product) FROM marks),
    EXISTS (FROM calls WHERE nature = 'expert'),
    -- None where gradients are all-reduced, 1 where the optimizer is sharded, and 2 where the weights are too.
    (SELECT round(sum(gathers) / nullif(sum(scatters), 0)) FROM exchanges),
    (SELECT quantile_disc(collectives, 0.25) FROM exchanges WHERE NOT EXISTS (FROM dimensions))
  ) AS model
)

SELECT
  md5(json_array(model, (SELECT list(DISTINCT calls ORDER BY calls) FROM counts)))::VARCHAR AS workload,
  (SELECT max(calls) FROM counts)::BIGINT AS products,
  if(
    (SELECT sum(calls) FROM backward_counts) >= getvariable('_least_backward_share') * (SELECT sum(calls) FROM counts),
    md5(json_array(model, (SELECT list_sort(list(DISTINCT (op_type || ' ' || calls))) FROM backward_counts))),
    NULL
  )::VARCHAR AS backward_workload
FROM model
WHERE EXISTS (FROM marks)
