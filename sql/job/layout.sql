-- Each captured rank's place in the parallel layout.
-- Grain: rank
--
-- Its position in a declared group is the best witness. Failing that, the sizes are taken in Megatron's order:
-- tensor varies fastest, then context, data and pipeline.
WITH positions AS (
  SELECT rank, role, list_position(members, rank) - 1 AS position FROM declared_groups
),

declared AS (
  SELECT
    rank,
    min(position) FILTER (role = 'pp') AS stage,
    min(position) FILTER (role = 'dp') AS dp_index,
    min(position) FILTER (role = 'tp') AS tp_index
  FROM positions
  GROUP BY rank
)

SELECT
  rank,
  coalesce(stage, rank // (tp * coalesce(cp, 1) * dp) % pp) AS stage,
  coalesce(dp_index, rank // (tp * coalesce(cp, 1)) % dp)::BIGINT AS dp_index,  -- Data parallel replica.
  coalesce(tp_index, rank % tp)::BIGINT AS tp_index  -- Position in its tensor parallel group.
FROM ranks
LEFT JOIN declared USING (rank)
CROSS JOIN parallel_sizes
ORDER BY rank
