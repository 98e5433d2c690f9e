-- For each name of a table (name, side, ns) with a row a step: the change in its mean that chance could give.
--
-- Welch's test at 95%. A side with one step is taken to scatter as the other does; with one on each it is NULL.
CREATE MACRO chance_changes(samples) AS TABLE
  WITH sides AS (
    SELECT
      name, count(ns) FILTER (side = 'base') AS base_n, count(ns) FILTER (side = 'new') AS new_n,
      var_samp(ns) FILTER (side = 'base') AS base_variance, var_samp(ns) FILTER (side = 'new') AS new_variance
    FROM query_table(samples)
    GROUP BY name
    HAVING base_n > 0 AND new_n > 0
  ),
  tested AS (
    SELECT
      name,
      coalesce(base_variance, new_variance) / base_n AS base_part,
      coalesce(new_variance, base_variance) / new_n AS new_part,
      if(
        least(base_n, new_n) = 1,
        greatest(base_n, new_n) - 1,
        coalesce((base_part + new_part) ^ 2 / nullif(base_part ^ 2 / (base_n - 1) + new_part ^ 2 / (new_n - 1), 0), 1)
      ) AS freedom
    FROM sides
  )
  -- Student's quantile, to within 2%.
  SELECT name, (1.96 + 2.37 / freedom + 2.8 / freedom ^ 2 + 5.6 / freedom ^ 4) * sqrt(base_part + new_part) AS chance_ns
  FROM tested
  WHERE base_part IS NOT NULL
