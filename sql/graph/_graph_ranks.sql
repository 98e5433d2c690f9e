-- When each rank's graph starts and ends, on one clock for all ranks that meet.
-- Grain: rank
-- Needs: _node_sums
WITH recorded AS (
  SELECT
    rank, min(end_ns) FILTER (kind = 'late_start') AS first_ns, max(end_ns) FILTER (kind IN ('kernel', 'copy', 'meeting')) AS last_ns,
    bool_or(kind = 'host') AS has_host, bool_or(kind = 'kernel' AND name IS NOT NULL) AS has_kernels, sum(calls) AS nodes
  FROM _node_sums
  GROUP BY rank
),

collective_clocks AS (
  SELECT recorded.*, coalesce(clock_rank, rank) AS clock_rank, coalesce(offset_ns, 0) AS offset_ns
  FROM recorded
  LEFT JOIN (SELECT DISTINCT rank, clock_rank, offset_ns FROM _matched_ops) USING (rank)
),

-- Meetings in kernels tie the clocks that no collective does.
kernel_ties AS (
  SELECT
    own.clock_rank, lead.clock_rank AS tied_rank, meetings.offset_ns + lead.offset_ns - own.offset_ns AS shift_ns
  FROM _meeting_kernels AS meetings
  JOIN collective_clocks AS own USING (rank)
  JOIN collective_clocks AS lead ON lead.rank = lead_rank
  WHERE lead.clock_rank < own.clock_rank
  QUALIFY row_number() OVER (PARTITION BY own.clock_rank ORDER BY lead.clock_rank, name, own.rank) = 1
),

-- Two groups of kernels, such as tensor and expert parallel ones, tie a clock in two hops.
clocks AS (
  SELECT
    own.* REPLACE (
      coalesce(second.tied_rank, first.tied_rank, own.clock_rank) AS clock_rank,
      own.offset_ns + coalesce(first.shift_ns, 0) + coalesce(second.shift_ns, 0) AS offset_ns
    )
  FROM collective_clocks AS own
  LEFT JOIN kernel_ties AS first ON first.clock_rank = own.clock_rank
  LEFT JOIN kernel_ties AS second ON second.clock_rank = first.tied_rank
)

SELECT
  rank,
  clock_rank::BIGINT AS clock_rank,  -- The lowest rank that its clock can be compared with.
  (offset_ns + min(first_ns - offset_ns) OVER one_clock)::BIGINT AS zero_ns,  -- On its own clock, when the first of those ranks began.
  (first_ns - offset_ns - min(first_ns - offset_ns) OVER one_clock)::BIGINT AS late_ns,
  (last_ns - offset_ns - min(first_ns - offset_ns) OVER one_clock)::BIGINT AS last_ns,  -- The end of its last task, from that zero.
  (first_ns <> 0 OR has_kernels)::BOOLEAN AS has_clock,  -- Else it has only the summaries of its steps.
  has_host::BOOLEAN AS has_host,
  has_kernels::BOOLEAN AS has_kernels,
  records_all_waits,
  nodes::BIGINT AS nodes,
  (sum(nodes) OVER (ORDER BY rank) - nodes)::BIGINT AS first_node  -- The number of its node 0, over all ranks.
FROM clocks
JOIN rank_facts USING (rank)
WINDOW one_clock AS (PARTITION BY clock_rank)
ORDER BY rank
