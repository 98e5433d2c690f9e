-- A long gap before a kernel's first call, which its later calls do not have.
-- Needs: _long_gaps
-- Feeds: claims
SELECT
  rank, name::VARCHAR AS subject, budget, task, calls, total_ns, saved_ns, 'advice_first_call' AS message_key,
  json_object('longest', total_ns) AS message_args, 'fix_first_call'::VARCHAR AS action_key
FROM _long_gaps
WHERE kind = 'first_call'
