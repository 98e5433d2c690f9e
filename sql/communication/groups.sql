-- The job's communication groups and their members, captured or not. Two groups may have the same members.
-- Grain: group_id
--
-- Without metadata, each captured rank's links give its position. Members that were not captured are then assumed
-- to continue the even spacing of the others, as in every common layout, unless a captured rank contradicts that.
WITH memberships AS (
  SELECT *, count_if(last_position > 0) OVER (PARTITION BY rank) AS groups_of_rank FROM rank_groups
),

observed AS (
  SELECT
    group_id,
    min(resolved_key) AS resolved_key,
    list_sort(list(DISTINCT rank)) AS captured,
    list(rank ORDER BY position, rank) FILTER (position IS NOT NULL) AS placed_ranks,
    list(position ORDER BY position, rank) FILTER (position IS NOT NULL) AS positions,
    greatest(max(last_position) + 1, max(position) + 1, count(DISTINCT rank)) AS least_size,
    count(coalesce(last_position, position)) > 0 AS has_positions,
    max(groups_of_rank) = 1 AS is_only_group,
    sum(calls) AS calls
  FROM memberships
  GROUP BY group_id
),

declared AS (
  SELECT group_id, communicator, role, members
  FROM declared_groups
  JOIN (
    SELECT group_id, min(resolved_key) AS group_key, min(rank_groups.rank) AS rank
    FROM rank_groups
    SEMI JOIN declared_groups AS own ON own.rank = rank_groups.rank AND own.group_key = resolved_key
    GROUP BY group_id
  ) USING (rank, group_key)
),

spaced AS (
  SELECT
    *,
    CASE
      WHEN len(positions) > 1 THEN (placed_ranks[-1] - placed_ranks[1]) // nullif(positions[-1] - positions[1], 0)
      WHEN is_only_group AND positions = placed_ranks THEN 1
    END AS spacing,
    -- No group has a million members; a damaged position must not ask for such a list.
    range(least(least_size, 1_000_000)) AS all_positions,
    list_transform(all_positions, lambda p: placed_ranks[1] + (p - positions[1]) * spacing) AS guessed,
    list_transform(all_positions, lambda p: placed_ranks[list_position(positions, p)]) AS known
  FROM observed
  ANTI JOIN declared USING (group_id)
),

inferred AS (
  SELECT
    group_id,
    CASE
      WHEN len(captured) = least_size THEN 'observed'
      WHEN spacing > 0 AND guessed[1] >= 0
        AND list_transform(positions, lambda p: guessed[p + 1]) = placed_ranks
        AND list_sort(list_intersect(guessed, active_ranks)) = captured
        THEN 'assumed'
      ELSE 'partial'
    END AS basis,
    CASE basis
      WHEN 'observed' THEN if(list_count(known) = least_size, known, captured)
      WHEN 'assumed' THEN guessed
      ELSE known
    END AS members
  FROM spaced, (SELECT list(DISTINCT rank) AS active_ranks FROM rank_groups WHERE calls > 0)
)

SELECT
  group_id,
  if(regexp_full_match(resolved_key, '\d+'), resolved_key, NULL) AS group_key,
  communicator,
  role,
  coalesce(declared.members, inferred.members)::BIGINT[] AS members,  -- Global ranks by position; NULL for one that cannot be named.
  coalesce(len(declared.members), if(has_positions, least_size, NULL))::BIGINT AS size,  -- Members; NULL where nothing says how many.
  captured::BIGINT[] AS captured_ranks,  -- The members that were captured.
  coalesce(basis, 'declared')::VARCHAR AS basis,  -- How the members are known: declared, observed, assumed or partial.
  calls  -- Operators that its captured members ran.
FROM observed
LEFT JOIN declared USING (group_id)
LEFT JOIN inferred USING (group_id)
ORDER BY group_id
