-- The nodes of each rank's step that share a kind and a name. Ranks are compared by these, and changes apply to them.
-- Grain: item
-- Needs: _graph_ranks
WITH items AS (
  SELECT
    sums.* REPLACE (
      if(lead_rank IS NOT NULL AND kind IN ('kernel', 'barrier'), 'meeting', kind) AS kind,
      if(kind = 'late_start', late_ns, gap_ns) AS gap_ns
    ),
    has_host, records_all_waits, peer_step(job_step, phase) AS peer_step, peer_group, is_counted
  FROM _node_sums AS sums
  JOIN _graph_ranks USING (rank)
  LEFT JOIN _meeting_kernels USING (rank, name)
  LEFT JOIN _peer_groups USING (rank)
  LEFT JOIN step_facts AS facts ON facts.rank = sums.rank AND facts.step IS NOT DISTINCT FROM sums.step
)

SELECT
  item,
  rank,
  step,
  peer_step::BIGINT AS peer_step,
  peer_group,
  coalesce(is_counted, false)::BOOLEAN AS is_counted,
  kind::VARCHAR AS kind,
  activity,
  name,
  calls,
  work_ns,
  gap_ns::BIGINT AS gap_ns,
  -- The host's own time: its spans where it was recorded, and else the gaps that it left on the device.
  CASE WHEN kind = 'late_start' THEN gap_ns WHEN has_host THEN if(kind = 'host', work_ns, 0) WHEN records_all_waits THEN gap_ns ELSE 0 END::BIGINT AS host_ns,
  has_host,
  records_all_waits
FROM items
ORDER BY item
