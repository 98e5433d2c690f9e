-- Each region that the job marked with mstx: a range, or the instants `X_start` and `X_stop` on one thread.
-- Scope: rank
-- Needs: marks
--
-- Regions of one name may nest, so a stop belongs to the last start at its depth.
WITH RECURSIVE instants AS (
  SELECT
    *,
    sum(change) OVER (PARTITION BY rank, thread, name ORDER BY start_ns ROWS UNBOUNDED PRECEDING) + (change < 0)::INT AS depth
  FROM (
    SELECT * REPLACE (regexp_replace(name, '_(start|stop)$', '') AS name), if(ends_with(name, '_start'), 1, -1) AS change
    FROM marks
    WHERE duration_ns = 0 AND regexp_matches(name, '_(start|stop)$')
  )
),

paired AS (
  SELECT
    rank, thread, domain, name, name AS path, start_ns, device_start_ns,
    lead(start_ns) OVER alike - start_ns AS duration_ns,
    lead(device_start_ns) OVER alike - device_start_ns AS device_duration_ns
  FROM instants
  WINDOW alike AS (PARTITION BY rank, thread, name, depth ORDER BY instants.start_ns)
  QUALIFY change = 1 AND lead(change) OVER alike = -1
),

ranges AS (
  SELECT
    *, hash(rank, thread) AS lane, start_ns + duration_ns AS end_ns,
    row_number() OVER (ORDER BY start_ns, duration_ns DESC, name) AS id
  FROM marks WHERE duration_ns > 0
),

linked AS MATERIALIZED (SELECT * REPLACE (if(parent_end_ns >= end_ns, parent_id, NULL) AS parent_id) FROM nested('ranges')),

paths(id, path, level) AS (
  SELECT id, name, 1 FROM linked WHERE parent_id IS NULL
  UNION ALL
  SELECT linked.id, path || '::' || name, level + 1 FROM paths JOIN linked ON parent_id = paths.id WHERE level < 100
),

regions AS (
  FROM paired
  UNION ALL BY NAME
  SELECT rank, thread, domain, name, coalesce(path, name) AS path, start_ns, duration_ns, device_start_ns, device_duration_ns
  FROM linked
  LEFT JOIN paths USING (id)
)

SELECT
  regions.rank,
  if(regions.start_ns <= steps.end_ns, step, NULL) AS step,
  name,
  path::VARCHAR AS path,  -- Its name after those of the ranges around it, joined by `::`.
  domain,
  thread,
  regions.start_ns,
  duration_ns,  -- Length on the host.
  device_start_ns,
  device_duration_ns
FROM regions
ASOF LEFT JOIN steps ON steps.rank = regions.rank AND steps.start_ns <= regions.start_ns
ORDER BY regions.rank, regions.start_ns
