-- The chain of work and waiting that sets the capture's length. It adds up to `run_health.captured_ns`.
-- Grain: step, rank, kind, name
-- Needs: _path_items
-- Audit: positive: path_ns > 0
--
-- Shortening something on the path wins no more than its time there, and often less: another chain then takes over.
WITH parts AS (
  SELECT
    step, rank, name, path_ns,
    CASE
      WHEN part = 'lag' THEN 'latency'
      WHEN part = 'absent' THEN 'absent_rank'
      WHEN kind = 'late_start' THEN 'late_start'
      WHEN part = 'gap' THEN 'unexplained'
      WHEN kind = 'meeting' THEN 'transfer'
      ELSE kind
    END AS kind
  FROM _path_items
  JOIN _items USING (item)
)

SELECT
  step,
  rank,
  kind::VARCHAR AS kind,  -- kernel, copy, transfer, host, latency, late_start, absent_rank (a wait for one) or unexplained (a gap that nothing recorded explains).
  name::VARCHAR AS name,  -- The operator type, collective or host call; for latency and gaps, that of what came next.
  sum(path_ns)::BIGINT AS path_ns  -- Time on the path.
FROM parts
GROUP BY step, rank, kind, name
ORDER BY path_ns DESC, step, rank, kind, name
