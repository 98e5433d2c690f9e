-- Each call of a layer on the host, with its place in the model.
-- Scope: rank
-- Grain: rank, call_id
-- Needs: framework_calls or marks
--
-- Layers are `nn.Module` events, or mstx ranges of the domain Module on a rank that has those. The calls that are open
-- at a call's start give its depth, and its parent is the last call begun one level up.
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

intervals AS MATERIALIZED (
  SELECT *, (hash(rank, thread) >> 2)::BIGINT AS lane, start_ns + duration_ns AS end_ns, 1 AS weight FROM calls
),

deep AS (
  SELECT intervals.*, swept.weight - row_number() OVER (PARTITION BY lane, start_ns ORDER BY call_id DESC) AS depth
  FROM intervals
  JOIN sweep('intervals') AS swept USING (lane, start_ns)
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
