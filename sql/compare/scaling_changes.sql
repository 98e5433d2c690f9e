-- Whether each kind of collective grew more from a smaller job to a larger one than its larger group explains.
-- Scope: pair
--
-- A group r times as large adds latency x ceil(log2 r) + (r - 1) x bytes / bandwidth to an allGather or reduceScatter,
-- and twice that to an allReduce. Calls are compared at the same place in the order of sizes, since shards shrink.
WITH calls AS (
  SELECT side, role, kind, member_count, payload_bytes, transfer_ns
  FROM pair.collective_members JOIN pair.groups USING (side, group_id)
),

classes AS (
  SELECT
    side, coalesce(role, '') AS role, kind, payload_bytes, max(member_count) AS members, median(transfer_ns) AS transfer_ns,
    row_number() OVER (PARTITION BY side, coalesce(role, ''), kind ORDER BY payload_bytes DESC) AS place
  FROM calls
  WHERE lower(kind) IN ('allreduce', 'allgather', 'reducescatter') AND transfer_ns IS NOT NULL
  GROUP BY side, coalesce(role, ''), kind, payload_bytes
),

compared AS (
  SELECT
    role, kind, after.payload_bytes, before.payload_bytes AS base_payload_bytes,
    before.members AS base_members, after.members AS new_members, before.transfer_ns AS base_ns, after.transfer_ns AS new_ns,
    greatest(after.members / before.members, 1) AS growth,
    base_ns + if(growth = 1, 0, if(lower(kind) = 'allreduce', 2, 1) * (
      1000 * getvariable('scaling_latency_us') * ceil(log2(growth))
      + (growth - 1) * after.payload_bytes / nullif(getvariable('scaling_gb_per_s'), 0)
    )) AS expected_ns
  FROM (FROM classes WHERE side = 'new') AS after
  JOIN (FROM classes WHERE side = 'base') AS before USING (role, kind, place)
)

SELECT
  nullif(role, '')::VARCHAR AS role,  -- What the groups are used for; NULL where that is not declared.
  kind::VARCHAR AS kind,  -- allReduce, allGather or reduceScatter.
  base_payload_bytes::BIGINT AS base_payload_bytes,  -- Size of the tensor in the base run.
  payload_bytes::BIGINT AS new_payload_bytes,  -- In the new run.
  base_members::BIGINT AS base_members,  -- Size of the group in the base run.
  new_members::BIGINT AS new_members,  -- In the new run.
  base_ns::BIGINT AS base_ns,  -- Median transfer in the base run, without waiting.
  new_ns::BIGINT AS new_ns,  -- In the new run.
  expected_ns::BIGINT AS expected_ns,  -- What the larger group explains; NULL where sizes were not recorded.
  (new_ns > 1.2 * expected_ns)::BOOLEAN AS is_abnormal  -- More than a fifth above that.
FROM compared
ORDER BY new_ns - expected_ns DESC NULLS LAST
