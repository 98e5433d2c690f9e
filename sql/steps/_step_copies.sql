-- Each step's memory copies, and the part of them during which the device did nothing else.
-- Scope: rank
-- Needs: device_tasks, activity
WITH copies AS MATERIALIZED (
  SELECT rank, start_ns, start_ns + duration_ns AS end_ns FROM device_tasks WHERE name ILIKE 'memcpy%'
),

-- Copies on several streams overlap, so each counts only from where the earlier ones ended.
apart AS (
  SELECT
    *,
    greatest(start_ns, max(end_ns) OVER (PARTITION BY rank ORDER BY start_ns ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)) AS from_ns,
    greatest(from_ns, end_ns) AS to_ns
  FROM copies
),

-- Only idle time near a copy matters. Time is cut into cells of about a millisecond, up to 100,000 for a copy.
cells AS (
  SELECT DISTINCT rank, unnest(range((start_ns >> 20) - 1, least(end_ns >> 20, (start_ns >> 20) + 100_000) + 1)) AS cell FROM copies
),

idle AS MATERIALIZED (
  SELECT
    rank, start_ns, duration_ns, state,
    sum(duration_ns) OVER so_far - duration_ns AS idle_ns,
    sum(if(state = 'free', duration_ns, 0)) OVER so_far - if(state = 'free', duration_ns, 0) AS free_ns
  FROM (SELECT *, start_ns >> 20 AS cell FROM activity WHERE state IN ('free', 'preparing'))
  LEFT JOIN (SELECT *, true AS is_near FROM cells) USING (rank, cell)
  WHERE is_near OR duration_ns >= 1 << 20
  WINDOW so_far AS (PARTITION BY rank ORDER BY start_ns ROWS UNBOUNDED PRECEDING)
),

-- The idle time up to each end of a copy; the difference is the idle time under it.
edges AS (
  SELECT
    ends.rank, copy_start_ns, copy_ns, sign,
    coalesce(idle_ns + least(time_ns - start_ns, duration_ns), 0) AS idle_ns,
    coalesce(free_ns + if(state = 'free', least(time_ns - start_ns, duration_ns), 0), 0) AS free_ns
  FROM (
    SELECT rank, start_ns AS copy_start_ns, end_ns - start_ns AS copy_ns, unnest([from_ns, to_ns]) AS time_ns, unnest([-1, 1]) AS sign
    FROM apart
  ) AS ends
  ASOF LEFT JOIN idle ON idle.rank = ends.rank AND idle.start_ns <= time_ns
)

SELECT
  edges.rank,
  step,
  sum(copy_ns) FILTER (sign = 1)::BIGINT AS copy_ns,
  sum(sign * idle_ns)::BIGINT AS exposed_copy_ns,
  sum(sign * edges.free_ns)::BIGINT AS free_copy_ns
FROM edges
ASOF JOIN (FROM step_times WHERE start_ns IS NOT NULL) AS steps ON steps.rank = edges.rank AND steps.start_ns <= copy_start_ns
GROUP BY ALL
