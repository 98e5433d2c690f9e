-- Every kernel was compiled for dynamic shapes.
-- Needs: _kernel_groups
-- Feeds: claims
SELECT
  rank, 'dynamic shapes'::VARCHAR AS subject, 'computing'::VARCHAR AS budget, sum(calls) AS calls, sum(total_ns) AS total_ns,
  'advice_dynamic' AS message_key, 'fix_dynamic'::VARCHAR AS action_key
FROM _kernel_groups
WHERE op_state IS NOT NULL
GROUP BY rank
HAVING bool_and(lower(op_state) = 'dynamic')
