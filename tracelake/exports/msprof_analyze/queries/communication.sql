-- name: _groups
WITH used AS (
  SELECT DISTINCT group_id, if(is_p2p(kind), 'p2p', 'collective') AS type
  FROM collective_members
)

SELECT
  group_id,
  type,
  list_sort(list_distinct(members || captured_ranks)) AS ranks,
  coalesce(group_key, group_id) AS group_name,
  communicator,
  role
FROM used
JOIN groups USING (group_id)

-- name: _group_names
SELECT rank, rank_groups.group_key, min(group_id) AS group_id, min(group_name) AS group_name, min(ranks) AS ranks
FROM rank_groups
JOIN _groups USING (group_id)
GROUP BY ALL

-- name: CommunicationGroupMapping
SELECT type, rank_set(ranks) AS rank_set, group_name, coalesce(communicator, '') AS group_id, coalesce(role, '') AS pg_name
FROM _groups
ORDER BY type, group_name

-- name: communication_group
SELECT json_object(
  'collective', coalesce(list(ranks ORDER BY group_name) FILTER (type = 'collective'), []),
  'p2p', coalesce(list(ranks ORDER BY group_name) FILTER (type = 'p2p'), []),
  'comm_group_parallel_info', coalesce(list({
    type: type, rank_set: ranks, group_name: group_name, group_id: coalesce(communicator, ''), pg_name: coalesce(role, '')
  } ORDER BY type, group_name), [])
)::VARCHAR
FROM _groups

-- name: _times
-- The dump's own split, which Insight's pages are made for; without one, as at level 0, the members' split.
WITH operators AS (
  SELECT rank, step, name, group_name, ranks, start_ns, duration_ns, transit_ns, wait_ns, synchronization_ns, idle_ns
  FROM reported_communication
  JOIN _group_names USING (rank, group_key)
  UNION ALL
  SELECT rank, step, name, group_name, ranks, start_ns, duration_ns, transfer_ns, wait_ns, wait_ns, 0 * wait_ns
  FROM collective_members
  JOIN (SELECT DISTINCT group_id, group_name, ranks FROM _groups) USING (group_id)
  ANTI JOIN reported_communication USING (rank)
)

SELECT
  rank, step, group_name, ranks,
  grouping(name) = 1 AS is_total,
  if(grouping(name) = 1, 'Total Op Info', name) AS name,
  if(grouping(name) = 1, 0, min(start_ns)) AS start_ns,
  sum(duration_ns) AS duration_ns,
  sum(transit_ns) AS transit_ns,
  sum(wait_ns) AS wait_ns,
  sum(synchronization_ns) AS synchronization_ns,
  sum(idle_ns) AS idle_ns
FROM operators
GROUP BY rank, step, group_name, ranks, GROUPING SETS ((operators.name), ())

-- name: ClusterCommunicationTime
SELECT
  step_name(step) AS step,
  rank AS rank_id,
  name AS hccl_op_name,
  group_name,
  us(start_ns) AS start_timestamp,
  ms(duration_ns) AS elapsed_time,
  ms(transit_ns) AS transit_time,
  ms(wait_ns) AS wait_time,
  ms(synchronization_ns) AS synchronization_time,
  ms(idle_ns) AS idle_time,
  ratio(synchronization_ns, synchronization_ns + transit_ns) AS synchronization_time_ratio,
  ratio(wait_ns, wait_ns + transit_ns) AS wait_time_ratio
FROM _times
ORDER BY is_total, rank, start_ns, _times.step, group_name

-- name: _task_links
-- Links of ranks whose dump has tasks and no summary.
SELECT link_transfers.*, step, name, kind, group_key
FROM link_transfers
JOIN communication_ops USING (rank, kernel_id)
ANTI JOIN reported_links USING (rank)

-- name: _packets
-- SDMA restates the three transports within a host, without their packets.
WITH transfers AS (
  SELECT rank, step, name, group_key, transport, packet_bytes, packets, bytes, transit_ns FROM reported_transfers
  UNION ALL
  SELECT rank, step, name, group_key, transport, bytes // packets, packets, bytes, transit_ns
  FROM _task_links
  ANTI JOIN reported_transfers USING (rank)
),

bands AS (
  FROM transfers WHERE transport <> 'SDMA'
  UNION ALL
  SELECT * REPLACE ('SDMA' AS transport, 0 AS packet_bytes, 0 AS packets) FROM transfers WHERE transport <> 'RDMA'
),

sizes AS (
  SELECT
    rank, step, group_name, transport, packet_bytes,
    if(grouping(name) = 1, 'Total Op Info', name) AS name,
    sum(packets) AS packets, sum(bytes) AS bytes, sum(transit_ns) AS transit_ns
  FROM bands
  JOIN _group_names USING (rank, group_key)
  GROUP BY rank, step, group_name, transport, packet_bytes, GROUPING SETS ((bands.name), ())
)

SELECT
  *,
  sum(bytes) OVER band AS band_bytes,
  sum(transit_ns) OVER band AS band_ns,
  ratio(sum(if(packet_bytes > if(transport = 'RDMA', 5e5, 32e6), packets, 0)) OVER band, sum(packets) OVER band) AS large_share
FROM sizes
WINDOW band AS (PARTITION BY rank, step, group_name, name, transport)

-- name: ClusterCommunicationBandwidth
SELECT
  step_name(step) AS step,
  rank AS rank_id,
  name AS hccl_op_name,
  group_name,
  transport AS band_type,
  mb(band_bytes) AS transit_size,
  ms(band_ns) AS transit_time,
  ratio(band_bytes, band_ns) AS bandwidth,
  large_share AS large_packet_ratio,
  mb(packet_bytes) AS package_size,
  packets::BIGINT AS count,
  if(transport = 'SDMA', 0, ms(transit_ns)) AS total_duration
FROM _packets
ORDER BY name = 'Total Op Info', rank, _packets.step, group_name, name, transport, packet_bytes

-- name: cluster_communication
WITH bands AS (
  SELECT
    rank, step, group_name, name, transport,
    json_merge_patch(
      json_object(
        'Transit Size(MB)', mb(max(band_bytes)), 'Transit Time(ms)', ms(max(band_ns)),
        'Bandwidth(GB/s)', ratio(max(band_bytes), max(band_ns)), 'Size Distribution', '{}'::JSON
      ),
      json_object(
        'Large Packet Ratio', if(name = 'Total Op Info', NULL, max(large_share)),
        'Size Distribution', to_json(map_from_entries(coalesce(
          list((mb(packet_bytes)::VARCHAR, json_array(packets::BIGINT, ms(transit_ns)))) FILTER (packets > 0 AND packet_bytes >= 0), []
        )))
      )
    ) AS band
  FROM _packets
  GROUP BY rank, step, group_name, name, transport
),

used AS (
  SELECT rank, step_name(step) AS step_key, group_name, name, json_group_object(transport, band) AS bands FROM bands GROUP BY ALL
),

operators AS (
  SELECT
    *,
    step_name(step) AS step_key,
    format(
      '{{"Transit Size(MB)": 0, "Transit Time(ms)": 0, "Bandwidth(GB/s)": 0, {}"Size Distribution": {{}}}}',
      if(is_total, '', '"Large Packet Ratio": 0, ')
    )::JSON AS unused
  FROM _times
)

SELECT
  python_tuple(rank_set(ranks)) AS ranks_key,
  step_key,
  name || '@' || group_name AS operator_key,
  rank::VARCHAR AS rank_key,
  json_object(
    -- A patch drops a key whose value is null: totals have no start.
    'Communication Time Info', json_merge_patch('{}', json_object(
      'Start Timestamp(us)', if(is_total, NULL, us(start_ns)), 'Elapse Time(ms)', ms(duration_ns),
      'Transit Time(ms)', ms(transit_ns), 'Wait Time(ms)', ms(wait_ns), 'Synchronization Time(ms)', ms(synchronization_ns),
      'Idle Time(ms)', ms(idle_ns), 'Wait Time Ratio', ratio(wait_ns, wait_ns + transit_ns),
      'Synchronization Time Ratio', ratio(synchronization_ns, synchronization_ns + transit_ns)
    )),
    'Communication Bandwidth Info', json_merge_patch(
      json_object('RDMA', unused, 'HCCS', unused, 'PCIE', unused, 'SDMA', unused, 'SIO', unused), coalesce(bands, '{}')
    )
  )::VARCHAR
FROM operators
LEFT JOIN used USING (rank, step_key, group_name, name)
ORDER BY ranks_key, step, is_total, min(start_ns) OVER (PARTITION BY step, group_name, name), operator_key, rank

-- name: _links
-- Without the dump's matrix, operators are picked as the profiler does: by bandwidth, the best first.
WITH ranked AS (
  SELECT
    *,
    lower(kind) AS family,
    row_number() OVER (PARTITION BY rank, step, group_key, kind, dst_position ORDER BY bytes / transit_ns DESC, name) AS place,
    count(*) OVER (PARTITION BY rank, step, group_key, kind, dst_position) AS count
  FROM _task_links
),

picked AS (
  SELECT * EXCLUDE (run) FROM reported_links
  UNION ALL BY NAME
  SELECT
    rank, step, group_key, family, name, src_position, dst_position, transport, bytes, transit_ns,
    unnest(list_filter([
      if(place = 1, 'top1', NULL), if(place = count // 2 + 1, 'middle', NULL),
      if(count - place < 3, 'bottom' || (count - place + 1), NULL), 'total'
    ], lambda pick: pick IS NOT NULL)) AS statistic
  FROM ranked
),

members AS (
  SELECT group_id, unnest(members) AS member, generate_subscripts(members, 1) - 1 AS position FROM groups
),

mapped AS (
  SELECT
    step, group_name, ranks, statistic, transport, bytes, transit_ns,
    coalesce(source.member, rank) AS src_rank,
    if(src_position = dst_position, src_rank, target.member) AS dst_rank,
    if(statistic = 'total', '', name) AS op_name,
    family || '-' || statistic AS label
  FROM picked
  JOIN _group_names AS names USING (rank, group_key)
  LEFT JOIN members AS source ON source.group_id = names.group_id AND source.position = src_position
  LEFT JOIN members AS target ON target.group_id = names.group_id AND target.position = dst_position
  WHERE dst_rank IS NOT NULL
)

SELECT
  step, group_name, ranks, label, src_rank, dst_rank,
  arg_max(transport, bytes) AS transport, coalesce(min(op_name), '') AS op_name, sum(bytes) AS bytes, sum(transit_ns) AS transit_ns
FROM (FROM mapped UNION ALL SELECT * REPLACE ('Total Op Info' AS label) FROM mapped WHERE statistic = 'total')
GROUP BY step, group_name, ranks, label, src_rank, dst_rank

-- name: ClusterCommunicationMatrix
SELECT
  step_name(step) AS step,
  label AS hccl_op_name,
  group_name,
  src_rank::DOUBLE AS src_rank,
  dst_rank::DOUBLE AS dst_rank,
  transport AS transport_type,
  op_name,
  mb(bytes) AS transit_size,
  ms(transit_ns) AS transit_time,
  coalesce(bytes / nullif(transit_ns, 0), 0) AS bandwidth
FROM _links
ORDER BY label = 'Total Op Info', _links.step, group_name, label, src_rank, dst_rank

-- name: cluster_communication_matrix
SELECT
  python_tuple(rank_set(ranks)) AS ranks_key,
  step_name(step),
  label || '@' || group_name AS operator_key,
  src_rank || '-' || dst_rank,
  json_object(
    'Transport Type', transport, 'Transit Time(ms)', ms(transit_ns), 'Transit Size(MB)', mb(bytes), 'Op Name', op_name,
    'Bandwidth(GB/s)', ratio(bytes, transit_ns)
  )::VARCHAR
FROM _links
ORDER BY ranks_key, step, label = 'Total Op Info', operator_key, src_rank, dst_rank
