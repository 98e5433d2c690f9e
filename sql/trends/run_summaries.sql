-- One row of headline figures for the run. Times are those of a median whole step, as a mean over ranks.
--
-- A server goes by its commonest kind and size of pass.
WITH counted AS (FROM _counted_steps),

per_step AS (
  SELECT
    any_value(work) AS work,
    avg(paced_ns(step_ns, preparing_ns, phase)) AS step_ns,
    avg(computing_ns) AS computing_ns,
    avg(exposed_communication_ns) AS exposed_communication_ns,
    avg(paced_ns(idle_ns, preparing_ns, phase)) AS idle_ns,
    avg(attention_ns) FILTER (work IS NOT NULL) AS attention_ns
  FROM usual_steps('counted')
  LEFT JOIN (SELECT rank, step, attention_ns FROM _pass_facts) USING (rank, step)
  GROUP BY job_step
),

-- What is a rank's own, or new in each capture, is no setting.
recorded AS (
  SELECT key, string_agg(DISTINCT value, ' and ' ORDER BY value) AS value, ends_with(key, '_version') AS is_version
  FROM metadata
  WHERE NOT regexp_matches(key, '(?i)^(start_info|end_info|communicators)\.|^schema_version|(^|[._])rank(_id)?$')
  GROUP BY key
  HAVING count(DISTINCT metadata.value) = 1 OR (is_version AND count(metadata.value) > 0)
)

SELECT
  (
    SELECT coalesce(getvariable('job'), regexp_replace(any_value(run), '([-_.]*[vT]?\d+)+$', '')) FROM ranks
  )::VARCHAR AS job,  -- The setting `job`, else the run's name without its trailing numbers and dates.
  coalesce(getvariable('workload'), (SELECT workload FROM _workloads))::VARCHAR AS workload,  -- Equal for runs of one model, batch and parallel layout; or the setting `workload`. NULL without kernels.
  any_value(work)::VARCHAR AS work,  -- The passes that its times are of, as in `step_facts`; NULL for all steps.
  (SELECT max(captured_ns) FROM ranks)::BIGINT AS captured_ns,  -- When collection stopped, since the Unix epoch.
  (SELECT count(*) FROM ranks)::BIGINT AS rank_count,  -- Ranks captured.
  (SELECT greatest(count(DISTINCT step), least(count(*), 1)) FROM step_times)::BIGINT AS step_count,  -- Steps captured; 1 without steps.
  median(step_ns)::BIGINT AS step_ns,  -- The whole step.
  median(computing_ns)::BIGINT AS computing_ns,  -- Some compute kernel ran.
  median(exposed_communication_ns)::BIGINT AS exposed_communication_ns,  -- Communication that no computing hid.
  median(idle_ns)::BIGINT AS idle_ns,  -- Nothing ran.
  getvariable('regression_share')::DOUBLE AS regression_share,  -- The setting of that name, as it stood for this run.
  -- The median of n normal values has a standard error of 1.86 median deviations over the root of n.
  (1.86 * mad(step_ns) / sqrt(nullif(count(*), 1)))::BIGINT AS step_error_ns,  -- The standard error of `step_ns`, by how its steps scatter; NULL for one step.
  median(attention_ns)::BIGINT AS attention_ns,  -- A server's attention, which grows with its requests' lengths; NULL for other jobs.
  (SELECT world_size FROM parallel_sizes)::BIGINT AS world_size,  -- Ranks of the job; NULL where it does not say.
  (SELECT mode(chip ORDER BY chip) FROM ranks)::VARCHAR AS chip,  -- That of most ranks; NULL where the dumps do not say.
  (
    SELECT string_agg(replace(key, '_version', '') || ' ' || value, ', ' ORDER BY key) FROM recorded WHERE is_version
  )::VARCHAR AS software,  -- The recorded versions, such as `cann 8.3.RC1, torch_npu 2.7.1`.
  (
    SELECT coalesce(to_json(map(list(key ORDER BY key), list(value ORDER BY key))), '{}') FROM recorded
  )::VARCHAR AS recorded,  -- The versions, and the `metadata` that all ranks share, as a JSON object.
  (SELECT products FROM _workloads)::BIGINT AS products,  -- Matrix products in a step, on the rank with most.
  (
    SELECT backward_workload FROM _workloads WHERE getvariable('workload') IS NULL
  )::VARCHAR AS backward_workload  -- Like `workload`, but the same with and without recomputation. NULL without backward kernels.
FROM per_step
