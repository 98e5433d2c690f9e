-- The dump's own totals of each compute operator type, for ranks that have no kernels.
-- Scope: rank
-- Needs: reported_totals
SELECT
  rank,
  name::VARCHAR AS op_type,
  false::BOOLEAN AS is_name,
  sum(calls) AS calls,
  sum(total_ns) AS total_ns,
  min(min_ns) AS min_ns,
  max(max_ns) AS max_ns
FROM reported_totals
ANTI JOIN _step_windows USING (rank)
WHERE is_compute_total(subject, category, name)
GROUP BY ALL
