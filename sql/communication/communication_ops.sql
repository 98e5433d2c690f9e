-- Each rank's communication operators with their traffic: from its kernels, or from its summary where kernels are missing.
-- Scope: rank
-- Grain: rank, op_id
-- Needs: kernels or reported_communication
WITH operators AS (
  SELECT rank, kernel_id, step, name, op_type, group_key, start_ns, duration_ns, data_type, element_count, algorithm
  FROM kernels
  WHERE is_communication
  UNION ALL BY NAME
  SELECT rank, step, name, group_key, start_ns, duration_ns
  FROM reported_communication
  ANTI JOIN (FROM kernels WHERE is_communication AND rank IN (SELECT rank FROM _short_steps)) USING (rank, name)
  WHERE rank NOT IN (SELECT rank FROM _step_windows) OR rank IN (SELECT rank FROM _short_steps)
),

from_tasks AS (
  SELECT rank, kernel_id, sum(bytes) AS bytes, max(transit_ns) AS link_ns FROM link_transfers GROUP BY ALL
),

peers AS (
  SELECT rank, kernel_id, list_sort(list(DISTINCT dst_position) FILTER (dst_position <> src_position)) AS positions
  FROM communication_tasks
  GROUP BY ALL
),

link_counts AS (
  SELECT rank, group_key, count(DISTINCT dst_position) AS links
  FROM reported_links
  WHERE dst_position <> src_position
  GROUP BY ALL
),

traffic AS (
  SELECT rank, name, group_key, sum(bytes) AS bytes, sum(transit_ns) AS all_links_ns FROM reported_transfers GROUP BY ALL
),

-- The summary's own transit time looks at one plane and is often 0, so the mean over the links is taken if larger.
from_summary AS (
  SELECT
    rank, name, group_key,
    coalesce(any_value(bytes), 0) / count(*) AS bytes,
    greatest(avg(transit_ns), any_value(all_links_ns / links) / count(*)) AS link_ns
  FROM reported_communication
  LEFT JOIN traffic USING (rank, name, group_key)
  LEFT JOIN link_counts USING (rank, group_key)
  GROUP BY ALL
)

SELECT
  rank,
  (row_number() OVER (PARTITION BY rank ORDER BY start_ns, name) - 1)::BIGINT AS op_id,  -- Its place among the rank's operators.
  kernel_id,  -- The row in `kernels`; NULL for an operator known only from the summary.
  step,
  name,
  coalesce(
    nullif(regexp_extract(coalesce(op_type, name), '^hcom_([A-Za-z]+)', 1), ''), op_type, name
  )::VARCHAR AS kind,  -- Such as allReduce, allGather, send, receive or batchSendRecv.
  group_key,
  TRY_CAST(regexp_extract(name, '_(\d+)_\d+(_\d+)?$', 1) AS BIGINT) AS group_tag,  -- Last three digits of the group's key, from the name.
  TRY_CAST(regexp_extract(name, '_\d+_(\d+)(_\d+)?$', 1) AS BIGINT) AS sequence,  -- Its number within the group, from the name.
  start_ns,
  duration_ns,  -- How long it lasted, waiting included.
  data_type,
  element_count,
  algorithm,
  (element_count * element_bytes(data_type))::BIGINT AS payload_bytes,  -- Size of the tensor.
  coalesce(from_tasks.bytes, from_summary.bytes)::BIGINT AS moved_bytes,  -- Traffic that this rank put on its links.
  coalesce(from_tasks.link_ns, from_summary.link_ns)::BIGINT AS link_ns,  -- Transit time of its busiest link.
  peers.positions::BIGINT[] AS peer_positions  -- Positions in the group that its tasks name.
FROM operators
LEFT JOIN from_tasks USING (rank, kernel_id)
LEFT JOIN peers USING (rank, kernel_id)
LEFT JOIN from_summary USING (rank, name, group_key)
ORDER BY rank, op_id
