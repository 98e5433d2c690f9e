-- A rank whose kernels or host hold the job back.
-- Needs: _culprit_gains
-- Feeds: claims
SELECT
  rank, subject, budget, gain_ns, message_key, message_args,
  CASE
    WHEN detail = 'clock' THEN 'fix_clock'
    WHEN cause = 'compute' THEN 'fix_slow_device'
    WHEN detail = 'data_loading' THEN 'fix_dataloader'
    WHEN detail = 'garbage_collection' THEN 'fix_gc'
    WHEN detail = 'compiling' THEN 'fix_compiling'
    WHEN detail = 'synchronising' THEN 'fix_synchronising'
    ELSE 'fix_host_bound'
  END::VARCHAR AS action_key
FROM _culprit_gains
WHERE cause <> 'link'
