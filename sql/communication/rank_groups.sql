-- The groups that each captured rank belongs to, whether its metadata declares them or its operators show them.
-- Grain: rank, group_id, group_key
--
-- A text dump at level 0 knows only three digits of a group's key. They are resolved through the rank's own groups,
-- else through the job's. One key that ranks declare with different members is several groups.
WITH declared AS (
  SELECT rank, group_key, members[1] AS first_member, list_position(members, rank) - 1 AS position FROM declared_groups
),

keys AS (
  SELECT rank, group_key, TRY_CAST(right(group_key, 3) AS BIGINT) AS group_tag
  FROM (SELECT rank, group_key FROM declared UNION SELECT rank, group_key FROM _group_use)
),

own_keys AS (
  SELECT rank, group_tag, min(group_key) AS own_key FROM keys GROUP BY ALL HAVING count(group_key) = 1
),

job_keys AS (
  SELECT group_tag, min(group_key) AS job_key FROM keys GROUP BY ALL HAVING count(DISTINCT group_key) = 1
),

used AS (
  SELECT _group_use.*, coalesce(group_key, own_key, job_key, 'tag-' || group_tag, 'unknown') AS resolved_key
  FROM _group_use
  LEFT JOIN own_keys USING (rank, group_tag)
  LEFT JOIN job_keys USING (group_tag)
),

joined AS (
  SELECT
    coalesce(used.rank, declared.rank) AS rank,
    coalesce(resolved_key, declared.group_key) AS resolved_key,
    if(used.rank IS NULL, declared.group_key, used.group_key) AS group_key,
    coalesce(declared.position, used.position) AS position,
    group_tag, first_member, last_position, calls
  FROM used
  FULL JOIN declared ON declared.rank = used.rank AND declared.group_key = used.resolved_key
)

SELECT
  rank,
  if(
    min(first_member) OVER alike < max(first_member) OVER alike,
    resolved_key || '@' || coalesce(first_member::VARCHAR, 'unknown'),
    resolved_key
  ) AS group_id,
  group_key,  -- The key as this rank's operators have it; with `group_tag`, it joins to `communication_ops`.
  group_tag::BIGINT AS group_tag,  -- Last three digits of the key; NULL for a group that the rank did not use.
  resolved_key::VARCHAR AS resolved_key,  -- The full key where any rank knows it.
  position::BIGINT AS position,  -- The rank's position in the group.
  last_position::BIGINT AS last_position,  -- The highest position that its links and tasks name.
  coalesce(calls, 0) AS calls  -- Operators that it ran in the group.
FROM joined
WINDOW alike AS (PARTITION BY resolved_key)
