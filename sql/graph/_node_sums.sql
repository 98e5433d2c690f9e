-- Each rank's nodes, summed by step, kind and name.
-- Scope: rank
-- Needs: _nodes
SELECT
  rank, step, kind, activity, name, item,
  count(*) AS calls,
  sum(work_ns)::BIGINT AS work_ns,
  sum(gap_ns)::BIGINT AS gap_ns,
  min(work_ns) AS min_ns,
  max(work_ns) AS max_ns,
  max(end_ns) AS end_ns
FROM _nodes
GROUP BY rank, step, kind, activity, name, item
