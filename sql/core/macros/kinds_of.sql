-- Each `op_type` of the table `names`, with the category and nature that the first fitting one of `rules` gives it.
CREATE MACRO kinds_of(names, rules) AS TABLE
  SELECT op_type, category, coalesce(nature, 'dense') AS nature
  FROM (SELECT DISTINCT op_type FROM query_table(names))
  LEFT JOIN query_table(rules) ON regexp_matches(op_type, pattern)
  QUALIFY row_number() OVER (PARTITION BY op_type ORDER BY model = '_known_kernels', position, model, pattern) = 1
