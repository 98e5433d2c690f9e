-- Each call of a layer on the host, with its place in the model.
-- Scope: rank
-- Grain: rank, call_id
-- Needs: framework_calls or marks
--
-- Layers are `nn.Module` events, or mstx ranges of the domain Module on a rank that has those. A running sum over
-- starts and ends gives each call's depth, and its parent is the last call begun one level up.
WITH RECURSIVE marked AS (
  SELECT rank, thread, name, start_ns, duration_ns FROM marks WHERE domain = 'Module' AND duration_ns > 0
),

calls AS MATERIALIZED (
  SELECT *, row_number() OVER (PARTITION BY rank ORDER BY start_ns, duration_ns DESC, name) - 1 AS call_id
  FROM (
    FROM marked
    UNION ALL
    SELECT rank, thread, name[12:], start_ns, duration_ns
    FROM framework_calls
    ANTI JOIN marked USING (rank)
    WHERE starts_with(name, 'nn.Module: ') AND duration_ns > 0
  )
),

deep AS (
  SELECT *, sum(change) OVER (PARTITION BY rank, thread ORDER BY time_ns, change, call_id ROWS UNBOUNDED PRECEDING) AS depth
  FROM (SELECT *, unnest([start_ns, start_ns + duration_ns]) AS time_ns, unnest([1, -1]) AS change FROM calls)
  QUALIFY change = 1
),

linked AS MATERIALIZED (
  SELECT child.*, parent.call_id AS parent_id
  FROM deep AS child
  ASOF LEFT JOIN deep AS parent
    ON parent.rank = child.rank AND parent.thread IS NOT DISTINCT FROM child.thread
    AND parent.depth = child.depth - 1 AND parent.call_id < child.call_id
),

paths(rank, call_id, module, level) AS (
  SELECT rank, call_id, name, 1 FROM linked WHERE parent_id IS NULL
  UNION ALL
  SELECT linked.rank, linked.call_id, module || '/' || name, level + 1
  FROM paths
  JOIN linked ON linked.rank = paths.rank AND linked.parent_id = paths.call_id
  WHERE level < 100
)

SELECT
  rank,
  call_id::BIGINT AS call_id,  -- Its number on the rank, rising with start time.
  parent_id::BIGINT AS parent_id,  -- The call around it.
  module::VARCHAR AS module,  -- Path of the layer, such as GPT_0/Block_3/MLP_3; NULL past 100 levels.
  name::VARCHAR AS name,  -- The last part of the path.
  thread,
  start_ns,
  duration_ns
FROM linked
LEFT JOIN paths USING (rank, call_id)
ORDER BY rank, call_id
