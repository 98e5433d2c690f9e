-- The change in step time, split into causes that add up to it exactly.
-- Scope: pair
--
-- Each step's computing is shared among operator types by their time, and its exposed communication between
-- transfer and waiting. Where the runs have few types in common, as a GPU's and an NPU's do, categories stand in.
-- Waiting is seldom a cause: ranks wait for the one whose own work changed. So a change in waiting goes to what
-- changed the same way on the rank that changed most, up to what all ranks' own changes could amount to.
WITH types AS (
  SELECT op_type, sum(weight * duration_ns) AS ns, count(DISTINCT side) = 2 AS is_shared
  FROM _side_kernels WHERE NOT is_communication GROUP BY op_type
),

keyed AS (
  SELECT
    side, rank, step, duration_ns,
    (SELECT coalesce(sum(ns) FILTER (is_shared), 0) >= sum(ns) / 2 FROM types) AS by_type,
    op_type, category
  FROM _side_kernels
  WHERE NOT is_communication
),

computed AS (
  SELECT side, rank, step, if(by_type, 'operator', 'category') AS kind, if(by_type, op_type, category) AS cause, sum(duration_ns) AS ns
  FROM keyed
  -- Else the kernels that one side lacks would seem to have become faster.
  WHERE NOT EXISTS (FROM _side_times WHERE NOT has_kernels)
  GROUP BY ALL
),

parts AS (
  SELECT
    side, rank, step, weight, coalesce(kind, 'computing') AS kind, coalesce(cause, 'computing') AS cause,
    computing_ns * coalesce(ns / nullif(sum(ns) OVER (PARTITION BY side, rank, step), 0), 1) AS ns
  FROM _side_times
  LEFT JOIN computed USING (side, rank, step)
  UNION ALL
  SELECT
    side, rank, step, weight,
    unnest(['communication', 'communication', 'idle', 'idle']),
    unnest([if(is_split, 'transfer', 'communication'), 'waiting', 'idle between kernels', 'idle before the first kernel']),
    unnest([exposed_communication_ns - waiting_ns, waiting_ns, free_ns, preparing_ns])
  FROM (
    SELECT
      *,
      bool_and(wait_share IS NOT NULL OR exposed_communication_ns = 0) OVER () AS is_split,
      if(is_split, exposed_communication_ns * coalesce(wait_share, 0), 0) AS waiting_ns
    FROM _side_times
  )
),

rank_counts AS (
  SELECT side, rank, sum(weight) AS rank_weight FROM _side_times GROUP BY ALL
),

-- Only ranks that both sides have.
own_changes AS (
  SELECT rank, kind, cause, sum(if(side = 'new', 1, -1) * weight * ns / rank_weight) AS ns
  FROM parts
  JOIN (FROM rank_counts QUALIFY count(*) OVER (PARTITION BY rank) = 2) USING (side, rank)
  WHERE cause <> 'waiting' OR kind <> 'communication'
  GROUP BY ALL
),

causes AS (
  SELECT
    kind, cause, kind = 'communication' AND cause = 'waiting' AS is_waiting,
    coalesce(sum(weight * ns) FILTER (side = 'base'), 0) AS base_ns,
    coalesce(sum(weight * ns) FILTER (side = 'new'), 0) AS new_ns
  FROM parts
  GROUP BY ALL
),

-- A step without a cause counts as 0.
samples AS (
  SELECT (kind, cause) AS name, side, coalesce(ns, 0) / ranks AS ns
  FROM (SELECT side, step, count(*) AS ranks FROM _side_times GROUP BY ALL)
  CROSS JOIN causes
  LEFT JOIN (SELECT side, step, kind, cause, sum(ns) AS ns FROM parts GROUP BY ALL) USING (side, step, kind, cause)
),

noises AS (
  SELECT kind, cause, greatest(chance_ns, getvariable('_least_real_change') * base_ns) AS noise_ns
  FROM causes
  JOIN chance_changes('samples') ON name = (kind, cause)
),

leader AS (
  SELECT
    arg_max(rank, same_way_ns) AS rank,
    any_value(sign(waiting_ns)) AS direction,
    -- With ranks missing, the waiting may be for those.
    if(
      count(*) > 1 AND NOT EXISTS (FROM pair.missing_ranks),
      least(any_value(abs(waiting_ns)), sum(greatest(same_way_ns, 0))),
      0
    ) AS explained_ns
  FROM (
    SELECT rank, waiting_ns, sign(waiting_ns) * sum(ns) AS same_way_ns
    FROM own_changes, (SELECT new_ns - base_ns AS waiting_ns FROM causes WHERE is_waiting)
    GROUP BY rank, waiting_ns
  )
),

induced AS (
  SELECT kind, cause, direction * explained_ns * ns / sum(ns) OVER () AS induced_ns
  FROM own_changes
  JOIN leader USING (rank)
  WHERE direction * ns > 0
),

exact AS (
  SELECT
    causes.*,
    if(is_waiting, -(SELECT coalesce(sum(induced_ns), 0) FROM induced), coalesce(induced_ns, 0)) AS induced_ns,
    (SELECT change_ns FROM compare_summary) AS all_ns
  FROM causes
  LEFT JOIN induced USING (kind, cause)
  WHERE base_ns > 0 OR new_ns > 0
),

rounded AS (
  SELECT
    *,
    (new_ns - base_ns + induced_ns)::BIGINT AS rounded_ns,
    row_number() OVER (ORDER BY if(all_ns < 0, -1, 1) * rounded_ns DESC, cause) AS position
  FROM exact
)

SELECT
  position::BIGINT AS position,  -- 1 moved the step most in the direction that it moved.
  cause::VARCHAR AS cause,  -- An operator type or category, transfer, waiting, or a kind of idle time.
  kind::VARCHAR AS kind,  -- operator, category, computing, communication or idle.
  (rounded_ns + if(position = 1, all_ns - sum(rounded_ns) OVER (), 0))::BIGINT AS change_ns,  -- Its part of the change in a step.
  induced_ns::BIGINT AS induced_ns,  -- The part of that which is other ranks' waiting for it.
  base_ns::BIGINT AS base_ns,  -- Its own time in a step of the base.
  new_ns::BIGINT AS new_ns,  -- In a step of the new run.
  noise_ns::BIGINT AS noise_ns,  -- A smaller change in its own time may be chance; NULL with one step on each side.
  (abs(new_ns - base_ns) > noise_ns)::BOOLEAN AS is_real  -- Its own time changed by more than that.
FROM rounded
LEFT JOIN noises USING (kind, cause)
ORDER BY position
