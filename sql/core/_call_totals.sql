-- Each rank's host calls, summed by name. A question about names, or about what was recorded, is asked of this.
-- Scope: rank
-- Needs: framework_calls or api_calls
WITH totals AS (
  SELECT rank, kind, NULL AS level, name, count(*) AS calls, sum(duration_ns) AS total_ns, min(start_ns) AS first_ns FROM framework_calls GROUP BY ALL
  UNION ALL
  SELECT rank, 'api', level, name, count(*), sum(duration_ns), min(start_ns) FROM api_calls GROUP BY ALL
)

SELECT
  rank,
  kind::VARCHAR AS kind,  -- As in `framework_calls`, or api.
  level::VARCHAR AS level,
  name::VARCHAR AS name,
  activity::VARCHAR AS activity,  -- By `host_call_kind`.
  calls,
  total_ns,
  first_ns::BIGINT AS first_ns
FROM totals
-- Of an aggregate, so that a name is looked at once and not on every rank.
LEFT JOIN (SELECT kind, name, host_call_kind(any_value(kind), any_value(name)) AS activity FROM totals GROUP BY kind, name) USING (kind, name)
