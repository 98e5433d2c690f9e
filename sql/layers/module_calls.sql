-- Each call of a layer on the host, with its place in the model.
-- Scope: rank
-- Grain: rank, call_id
-- Needs: framework_calls or marks
--
-- Layers are `nn.Module` events, or mstx ranges of the domain Module on a rank that has those.
WITH RECURSIVE marked AS (
  SELECT rank, thread, name, start_ns, duration_ns FROM marks WHERE domain = 'Module' AND duration_ns > 0
),

calls AS (
  SELECT
    *, hash(rank, thread) AS lane, start_ns + duration_ns AS end_ns,
    row_number() OVER (PARTITION BY rank ORDER BY start_ns, duration_ns DESC, name) - 1 AS id
  FROM (
    FROM marked
    UNION ALL
    SELECT rank, thread, name[12:], start_ns, duration_ns
    FROM framework_calls
    ANTI JOIN marked USING (rank)
    WHERE starts_with(name, 'nn.Module: ') AND duration_ns > 0
  )
),

linked AS MATERIALIZED (FROM nested('calls')),

paths(rank, id, module, level) AS (
  SELECT rank, id, name, 1 FROM linked WHERE parent_id IS NULL
  UNION ALL
  SELECT linked.rank, linked.id, module || '/' || name, level + 1
  FROM paths
  JOIN linked ON linked.rank = paths.rank AND linked.parent_id = paths.id
  WHERE level < 100
)

SELECT
  rank,
  id::BIGINT AS call_id,  -- Its number on the rank, rising with start time.
  parent_id::BIGINT AS parent_id,  -- The call around it.
  module::VARCHAR AS module,  -- Path of the layer, such as GPT_0/Block_3/MLP_3; NULL past 100 levels.
  name::VARCHAR AS name,  -- The last part of the path.
  thread,
  start_ns,
  duration_ns
FROM linked
LEFT JOIN paths USING (rank, id)
ORDER BY rank, call_id
