-- What the summary, the advisor and the page of a run read. A query is not asked if the table that it needs is empty.

-- name: step_count needs step_facts
SELECT greatest(count(DISTINCT job_step), 1) AS count FROM step_facts
-- name: mean_iteration needs iterations
SELECT
  count(DISTINCT iteration) AS count, avg(coalesce(period_ns, iteration_ns)) AS mean_ns,
  avg(data_augmentation_ns) AS augmentation, avg(forward_backward_ns) AS passes, avg(update_ns) AS aggregation
FROM iterations
SEMI JOIN (SELECT rank, step AS iteration, end_ns FROM steps) USING (rank, iteration, end_ns)
HAVING mean_ns IS NOT NULL
-- name: dumped_step_count needs ranks
SELECT count(DISTINCT step) AS count
FROM (SELECT step FROM probe_calls UNION SELECT step FROM training_statistics UNION SELECT step FROM memory_events)
-- name: held_steps needs step_times
SELECT DISTINCT rank, step FROM step_times
-- name: mean_step needs step_times
SELECT
  avg(times.step_ns) AS step_ns, sum(greatest(times.computing_ns - kernel_wait_ns, 0)) / count(*) AS computing,
  nullif(sum(least(kernel_wait_ns, times.computing_ns)), 0) / count(*) AS kernel_waiting, sum(times.exposed_communication_ns) / count(*) AS communication,
  sum(times.free_ns) / count(*) AS free, sum(times.preparing_ns) / count(*) AS preparing
FROM _counted_steps AS times
JOIN step_breakdown AS parts ON parts.rank = times.rank AND parts.step IS NOT DISTINCT FROM times.step
-- name: changes needs findings
-- What to capture next is no change to the job.
FROM findings WHERE budget IS DISTINCT FROM 'capture' AND coalesce(share >= 0.005, severity <> 'low') ORDER BY position
-- name: unadvised_parts needs _unadvised_parts
FROM _unadvised_parts ORDER BY part_ns DESC
-- name: waiting_share needs collective_members
SELECT
  sum(wait_ns) / nullif(sum(wait_ns + transfer_ns), 0) AS share, sum(wait_ns + transfer_ns) / sum(duration_ns) AS known_share,
  if(known_share >= 0.9, 'summary_waiting', 'summary_waiting_in_part') AS message_key
FROM collective_members HAVING share IS NOT NULL
-- name: links needs communication_matrix
WITH links AS (
  SELECT src_rank, dst_rank, transport, sum(bytes) AS bytes, sum(bytes) / sum(transit_ns) AS gb_per_s
  FROM communication_matrix WHERE transit_ns > 0
  GROUP BY src_rank, dst_rank, transport, if(dst_rank IS NULL, dst_position, 0)
  -- A link that carries a few bytes shows its latency, not its bandwidth.
  QUALIFY sum(bytes) >= 0.01 * max(sum(bytes)) OVER ()
)
-- Sound links differ by a tenth or so.
SELECT *, gb_per_s < 0.8 * median AS is_slow FROM (SELECT *, median(gb_per_s) OVER (PARTITION BY transport) AS median FROM links)
QUALIFY row_number() OVER (PARTITION BY transport ORDER BY gb_per_s, src_rank, dst_rank) <= if(is_slow, 3, 1)
ORDER BY gb_per_s / median, src_rank, dst_rank
-- name: top_operators needs operator_ranking
FROM operator_ranking ORDER BY position LIMIT $count
-- name: grouped_problems needs problems
SELECT severity, message_key, arg_min(message_args, problems.message) AS message_args, min(problems.message) AS message, list(rank) AS ranks,
  if(count(DISTINCT problems.message) > 1, arg_min(rank, problems.message), NULL) AS example,
  if(count(*) = 1, min(path), parse_filename(min(path))) AS path
FROM problems GROUP BY severity, message_key, if(rank IS NULL OR severity = 'error', message, '')
ORDER BY severity, min(rank) NULLS FIRST, message
-- name: longest_shapes needs roofline
FROM roofline WHERE launch IS NULL ORDER BY total_ns DESC, op_type LIMIT $count
-- name: ordered_roofline needs roofline
FROM roofline ORDER BY total_ns DESC, op_type, input_shapes, launch, level DESC
-- name: launches needs operator_profiles
FROM operator_profiles LEFT JOIN _launch_bounds USING (launch) ORDER BY duration_ns DESC, launch
-- name: known_chip needs chips
FROM chips WHERE peak_tflops IS NOT NULL LIMIT 1
-- name: lake_counts
SELECT
  (SELECT count(DISTINCT job) FROM run_summaries) AS jobs,
  (SELECT count(*) FROM run_health WHERE verdict NOT IN ('healthy', 'cannot_tell')) AS held_back,
  (SELECT count(*) FROM regressions) AS regressions,
  (SELECT count(*) FROM device_history WHERE is_suspect) AS suspects
-- name: shared_probes
SELECT
  EXISTS (SELECT step FROM base.probe_calls INTERSECT SELECT step FROM new.probe_calls) AS step,
  EXISTS (SELECT rank FROM base.probe_calls INTERSECT SELECT rank FROM new.probe_calls) AS rank
-- name: first_gap needs input_gaps
FROM input_gaps LIMIT 1
