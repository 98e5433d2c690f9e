-- msProbe's metrics over the elements of each pair of dumped tensors.
-- Scope: pair
--
-- As in msProbe, the type's epsilon is added to both where the base is 0. Elements that are the same NaN or infinity
-- on both sides count as equal.
WITH pairs AS (
  SELECT
    values_key, base_values_key,
    min(CASE base_dtype WHEN 'float16' THEN 2 ^ -10 WHEN 'float32' THEN 2 ^ -23 WHEN 'bfloat16' THEN 2 ^ -23 ELSE 2 ^ -52 END) AS epsilon
  FROM _matched_tensors
  WHERE values_key IS NOT NULL AND base_values_key IS NOT NULL AND shape = base_shape
  GROUP BY ALL
),

now AS (
  FROM new.probe_values SEMI JOIN (SELECT values_key, min(rank) AS rank FROM new.probe_values GROUP BY ALL) USING (values_key, rank)
),

old AS (
  FROM base.probe_values SEMI JOIN (SELECT values_key, min(rank) AS rank FROM base.probe_values GROUP BY ALL) USING (values_key, rank)
),

elements AS (
  SELECT pairs.*, unnest(now.elements) AS n, unnest(old.elements) AS b
  FROM pairs
  JOIN now USING (values_key)
  JOIN old ON old.values_key = base_values_key AND old.chunk = now.chunk
),

errors AS (
  SELECT
    *,
    isfinite(b) OR n != b AS counts,
    if(n = b, 0, abs(n - b)) AS error,
    if(n = b, 0, error / if(b = 0, epsilon, abs(b))) AS relative
  FROM elements
)

SELECT
  values_key::VARCHAR AS values_key,
  base_values_key::VARCHAR AS base_values_key,
  if(
    max(error) = 0, 1, sum(n * b) FILTER (counts) / sqrt(sum(n * n) FILTER (counts) * sum(b * b) FILTER (counts))
  )::DOUBLE AS cosine,
  sqrt(sum(error * error))::DOUBLE AS euclidean_distance,
  max(error)::DOUBLE AS max_absolute_error,
  max(relative)::DOUBLE AS max_relative_error,
  avg((relative < 0.001)::INTEGER)::DOUBLE AS one_thousandth_share,
  avg((relative < 0.005)::INTEGER)::DOUBLE AS five_thousandths_share,
  max(abs(b)) FILTER (isfinite(b))::DOUBLE AS base_magnitude
FROM errors
GROUP BY values_key, base_values_key
