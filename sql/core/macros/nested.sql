-- The rows of a table (lane, id, start_ns, end_ns, ...), each with its `depth` from 1 and the `parent_id` around it.
-- Ids rise with the start, and of two that start together the longer comes first. Each must last a while.
--
-- A running sum over starts and ends gives the depth, and the parent is the last one begun one level up.
CREATE MACRO nested(intervals) AS TABLE
  WITH deep AS MATERIALIZED (
    SELECT *, sum(change) OVER (PARTITION BY lane ORDER BY time_ns, change, id ROWS UNBOUNDED PRECEDING) AS depth
    FROM (SELECT *, unnest([start_ns, end_ns]) AS time_ns, unnest([1, -1]) AS change FROM query_table(intervals))
    QUALIFY change = 1
  )
  SELECT child.*, parent.id AS parent_id, parent.end_ns AS parent_end_ns
  FROM deep AS child
  ASOF LEFT JOIN deep AS parent ON parent.lane = child.lane AND parent.depth = child.depth - 1 AND parent.id < child.id
