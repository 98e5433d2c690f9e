-- Each member's wait in each meeting, and where to look for why it came when it did. Rows are numbered by rank and time.
-- Needs: _meetings
WITH meetings AS (
  SELECT
    rank, meeting, step, node, end_ns - duration_ns AS start_ns, duration_ns, group_id, is_whole,
    coalesce(if(collective_id IS NULL, duration_ns - min(transfer_ns) OVER (PARTITION BY meeting), members.wait_ns), 0) AS wait_ns
  FROM _meetings
  JOIN (SELECT rank, node, end_ns FROM _nodes WHERE kind <> 'host') USING (rank, node)
  LEFT JOIN (SELECT rank, collective_id, group_id, wait_ns FROM collective_members) AS members USING (rank, collective_id)
),

members AS (
  SELECT
    meetings.*, least(meetings.wait_ns, coalesce(ideal.wait_ns, 0)) AS ordinary_ns,
    -- Waits that run side by side count once.
    greatest(0, start_ns + meetings.wait_ns - greatest(start_ns, max(start_ns + meetings.wait_ns) OVER earlier)) AS counted_ns,
    row_number() OVER (ORDER BY rank, start_ns, node) - 1 AS position,
    min(rank) OVER call AS lowest_rank, max(rank) OVER call AS highest_rank
  FROM meetings
  LEFT JOIN _ideal_waits AS ideal USING (rank, meeting)
  WINDOW
    call AS (PARTITION BY meeting),
    earlier AS (PARTITION BY rank ORDER BY start_ns, node ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
)

SELECT
  position::BIGINT AS position,
  rank,
  step,
  is_whole,
  (wait_ns - ordinary_ns)::BIGINT AS extra_ns,  -- What it would not wait in the ideal job.
  counted_ns::BIGINT AS counted_ns,
  coalesce(counted_ns * (ordinary_ns / nullif(wait_ns, 0)), 0)::BIGINT AS counted_ordinary_ns,
  coalesce(
    lag(position) OVER (PARTITION BY rank, group_id, lowest_rank, highest_rank ORDER BY position) + 1, min(position) OVER (PARTITION BY rank)
  )::BIGINT AS since,  -- The rank's first meeting since these ranks last met.
  arg_min(position, (duration_ns, rank)) OVER call::BIGINT AS last_member,
  arg_max(position, (duration_ns, rank)) OVER call::BIGINT AS first_member
FROM members
WINDOW call AS (PARTITION BY meeting)
ORDER BY position
