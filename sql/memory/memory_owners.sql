-- The most that each owner held at once. `PTA@model` includes `PTA@model@weight`, and peaks fall at different times: do not add rows.
-- Scope: rank
-- Needs: memory_events or memory_samples
WITH labels AS (
  SELECT owner, unnest(list_transform(parts, lambda part, depth: array_to_string(parts[:depth], '@'))) AS label
  FROM (SELECT owner, string_split(owner, '@') AS parts FROM memory_lifetimes GROUP BY owner)
),

labelled AS (
  SELECT rank, process, device, pool, label, bytes, allocated_at, released_at FROM memory_lifetimes JOIN labels USING (owner)
),

changes AS (
  SELECT rank, process, device, pool, label, allocated_at AS position, bytes FROM labelled
  UNION ALL
  SELECT rank, process, device, pool, label, released_at, -bytes FROM labelled WHERE released_at IS NOT NULL
),

held AS (
  SELECT
    * EXCLUDE (bytes),
    sum(bytes) OVER (PARTITION BY rank, process, device, pool, label ORDER BY position ROWS UNBOUNDED PRECEDING) AS bytes
  FROM changes
  UNION ALL BY NAME
  SELECT rank, 'APP' AS pool, 'CANN@' || component AS label, time_ns AS position, reserved_bytes AS bytes
  FROM memory_samples WHERE is_module
)

SELECT
  rank,
  process::BIGINT AS process,  -- Process id; NULL in a profile.
  device::BIGINT AS device,  -- Device number; NULL for the host's memory, and in a profile.
  pool::VARCHAR AS pool,  -- The pool, as in `memory_levels`.
  label::VARCHAR AS owner,  -- An owner, or the start of one; in a profile, a CANN module.
  max(bytes)::BIGINT AS peak_bytes,  -- The most that it held.
  arg_max(bytes, position)::BIGINT AS end_bytes  -- What it held at the end.
FROM held
GROUP BY rank, process, device, pool, label
HAVING max(bytes) > 0
ORDER BY rank, process, device, pool, label
