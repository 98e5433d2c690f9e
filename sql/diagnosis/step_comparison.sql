-- Each rank's operators, communication, idle gaps and API calls in each step, against a normal step and its peers.
-- Grain: rank, step, part, name
-- Needs: _step_parts
--
-- Medians are the lower ones, and count a step or a peer without the item as 0.
WITH cells AS (
  SELECT
    rank, step, peer_group, is_counted, coalesce(peer_step, -1) AS step_key, coalesce(work, '') AS work,
    count_if(is_counted) OVER (PARTITION BY rank, work) AS own_steps,
    count(*) OVER (PARTITION BY peer_group, peer_step) AS members
  FROM _peer_steps
  WHERE source = 'kernels'
),

parts AS (
  SELECT parts.*, cells.* EXCLUDE (rank, step), hash(part, name) AS item
  FROM _step_parts AS parts
  JOIN cells ON cells.rank = parts.rank AND cells.step IS NOT DISTINCT FROM parts.step
),

own AS (
  SELECT rank, work, item, list_reverse_sort(list(total_ns))[(own_steps // 2 + 1)::BIGINT] AS own_ns
  FROM parts
  WHERE is_counted
  GROUP BY rank, work, item, own_steps
),

others AS (
  SELECT peer_group, step_key, item, list_reverse_sort(list(total_ns))[members // 2 + 1] AS others_ns
  FROM parts
  GROUP BY peer_group, step_key, item, members
)

SELECT
  rank,
  step,
  part::VARCHAR AS part,  -- operator, communication (with its waiting), idle or api. API calls nest, so do not add them up.
  name::VARCHAR AS name,  -- Operator type, kind of communication, the host call behind the gaps, or the API call.
  cause::VARCHAR AS cause,  -- For idle time, as in `idle_gaps`.
  calls,
  total_ns,
  if(own_steps > 1, coalesce(own_ns, 0), NULL)::BIGINT AS normal_ns,  -- In this rank's median step of like work; NULL if it has only one.
  if(members > 1, coalesce(others_ns, 0), NULL)::BIGINT AS peer_ns  -- On its median peer in this step; NULL if it has none.
FROM parts
LEFT JOIN own USING (rank, work, item)
LEFT JOIN others USING (peer_group, step_key, item)
ORDER BY rank, step, part, total_ns DESC, name
