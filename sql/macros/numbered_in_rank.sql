-- The rows of a query that is sorted by rank, each with its `number` in its rank, from 1. See `running_max_in`.
CREATE MACRO numbered_in_rank(sorted) AS TABLE
  SELECT * EXCLUDE (is_first) REPLACE (number - last_value(if(is_first, number, NULL) IGNORE NULLS) OVER (ROWS UNBOUNDED PRECEDING) + 1 AS number)
  FROM (SELECT *, row_number() OVER () AS number, lag(rank) OVER () IS DISTINCT FROM rank AS is_first FROM query_table(sorted))
