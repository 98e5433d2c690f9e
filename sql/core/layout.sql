-- Each captured rank's place in the parallel layout.
-- Grain: rank
--
-- Its position in a declared group is the best witness. Failing that, the sizes are taken in Megatron's order:
-- tensor varies fastest, then context, data and pipeline. With no metadata, stages come from sends and receives:
-- neighbours in a pipeline are a fixed number of ranks apart, and the longest chain of them counts the stages.
-- Without those too, a server's worker has its stage in the name of its dump.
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
),

senders AS (
  SELECT DISTINCT rank, group_id, peer FROM _op_lanes WHERE is_p2p
),

neighbours AS (
  SELECT DISTINCT least(rank, other) AS low, abs(other - rank) AS stride
  FROM (SELECT rank, coalesce(peer, lead(rank) OVER (PARTITION BY group_id ORDER BY rank)) AS other FROM senders)
  WHERE other <> rank
),

chained AS (
  SELECT *, low // stride - row_number() OVER (PARTITION BY low % stride ORDER BY low) AS chain
  FROM neighbours
  WHERE stride = (SELECT stride FROM neighbours GROUP BY stride ORDER BY count(*) DESC, stride LIMIT 1)
),

inferred AS (
  SELECT min(stride) AS stride, max(links) + 1 AS stages
  FROM (SELECT min(stride) AS stride, count(*) AS links FROM chained GROUP BY low % stride, chain)
),

named AS (
  SELECT rank, TRY_CAST(regexp_extract(path, 'dp\d+_pp(\d+)_tp\d', 1) AS BIGINT) AS named_stage
  FROM ranks
  QUALIFY max(named_stage) OVER () > 0
)

SELECT
  rank,
  coalesce(stage, rank // (tp * coalesce(cp, 1) * dp) % pp, rank // stride % coalesce(pp, stages), named_stage) AS stage,
  coalesce(dp_index, rank // (tp * coalesce(cp, 1)) % dp)::BIGINT AS dp_index,  -- Data parallel replica.
  coalesce(tp_index, rank % tp)::BIGINT AS tp_index  -- Position in its tensor parallel group.
FROM ranks
LEFT JOIN declared USING (rank)
LEFT JOIN named USING (rank)
CROSS JOIN parallel_sizes
CROSS JOIN inferred
ORDER BY rank
