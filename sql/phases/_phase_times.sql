-- What each rank's device did in each of its phases.
-- Scope: rank
-- Needs: phase_spans
WITH spans AS (
  SELECT *, row_number() OVER (PARTITION BY rank ORDER BY start_ns) AS span FROM phase_spans
),

sums AS (
  SELECT
    spans.rank, span,
    sum(least(duration_ns, end_ns - activity.start_ns)) FILTER (state IN ('computing', 'overlapped')) AS computing_ns,
    sum(least(duration_ns, end_ns - activity.start_ns)) FILTER (state = 'communicating') AS communication_ns,
    max(least(activity.start_ns + duration_ns, end_ns)) FILTER (state IN ('computing', 'overlapped')) AS done_ns
  FROM activity
  ASOF JOIN spans ON spans.rank = activity.rank AND spans.start_ns <= activity.start_ns
  WHERE activity.start_ns < end_ns
  GROUP BY ALL
)

SELECT
  rank, role, phase, start_ns, end_ns, source,
  computing_ns::BIGINT AS computing_ns,
  if(computing_ns IS NULL, NULL, coalesce(communication_ns, 0))::BIGINT AS communication_ns,
  done_ns::BIGINT AS done_ns
FROM spans
LEFT JOIN sums USING (rank, span)
