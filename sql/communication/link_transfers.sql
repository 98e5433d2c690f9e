-- What each communication operator moved over each link, from its tasks. On-chip copies are left out.
-- Scope: rank
-- Grain: rank, kernel_id, src_position, dst_position, transport
-- Needs: communication_tasks
--
-- An RDMA task only posts its payload. As in the profiler's summaries, a run of them lasts until the end of the
-- second task after it for a send or receive, and of the fourth otherwise.
WITH tasks AS (
  SELECT
    *,
    start_ns + duration_ns AS end_ns,
    -- A trace does not record the RDMA type; a notice is 4 bytes.
    coalesce(rdma_type = 'RDMA_SEND_PAYLOAD', engine = 'RDMA' AND name ILIKE 'RDMA%Send' AND bytes > 4, false) AS is_payload
  FROM communication_tasks
  WHERE kernel_id IS NOT NULL
),

payloads AS (
  SELECT
    *,
    lead(end_ns, 2) OVER in_plane AS second_end_ns,
    lead(end_ns, 4) OVER in_plane AS fourth_end_ns,
    max(end_ns) OVER (PARTITION BY rank, kernel_id, plane) AS plane_end_ns,
    count_if(NOT is_payload) OVER in_plane AS run_number
  FROM tasks
  SEMI JOIN (FROM tasks WHERE is_payload) USING (rank, kernel_id)
  WINDOW in_plane AS (PARTITION BY rank, kernel_id, plane ORDER BY start_ns, duration_ns ROWS UNBOUNDED PRECEDING)
  QUALIFY is_payload
),

transfers AS (
  SELECT
    rank, kernel_id, src_position, dst_position, 'RDMA' AS transport, sum(bytes) AS bytes,
    coalesce(
      if(is_p2p(any_value(kernels.name)),
        arg_max_null(second_end_ns, payloads.start_ns),
        arg_max_null(fourth_end_ns, payloads.start_ns)),
      max(plane_end_ns)
    ) - min(payloads.start_ns) AS transit_ns
  FROM payloads
  JOIN (FROM kernels WHERE is_communication) AS kernels USING (rank, kernel_id)
  GROUP BY rank, kernel_id, plane, run_number, src_position, dst_position
  UNION ALL
  SELECT rank, kernel_id, src_position, dst_position, replace(link, 'HCCS_SW', 'HCCS'), bytes, duration_ns
  FROM tasks
  WHERE name IN ('Memcpy', 'Reduce_Inline') AND engine = 'SDMA' AND link <> 'ON_CHIP'
  UNION ALL
  -- The Ascend 950's engines. Any task of theirs that has a size moves it.
  SELECT rank, kernel_id, src_position, dst_position, if(engine = 'UB', 'UB', 'RDMA'), bytes, duration_ns
  FROM tasks
  WHERE engine IN ('UB', 'ROCE') AND link IS DISTINCT FROM 'ON_CHIP' AND bytes > 0 AND name NOT ILIKE 'Notify%'
)

SELECT
  rank,
  kernel_id,
  src_position,
  dst_position,
  transport,
  count(*)::BIGINT AS packets,  -- Single transfers.
  sum(bytes)::BIGINT AS bytes,  -- Moved.
  sum(transit_ns)::BIGINT AS transit_ns  -- Summed time of the transfers.
FROM transfers
WHERE dst_position <> src_position
GROUP BY ALL
