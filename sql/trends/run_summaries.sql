-- One row of headline figures for the run. Times are those of a median whole step, as a mean over ranks.
--
-- A server goes by its commonest kind and size of pass.
WITH usual AS (
  SELECT work AS usual_work FROM _counted_steps GROUP BY work, phase ORDER BY phase IN ('dummy', 'draft') IS true, count(*) DESC, work LIMIT 1
),

per_step AS (
  SELECT
    avg(paced_ns(step_ns, preparing_ns, phase)) AS step_ns,
    avg(computing_ns) AS computing_ns,
    avg(exposed_communication_ns) AS exposed_communication_ns,
    avg(paced_ns(idle_ns, preparing_ns, phase)) AS idle_ns
  FROM _counted_steps
  JOIN usual ON work IS NOT DISTINCT FROM usual_work
  GROUP BY job_step
)

SELECT
  (
    SELECT coalesce(getvariable('job'), regexp_replace(any_value(run), '([-_.]*[vT]?\d+)+$', '')) FROM ranks
  )::VARCHAR AS job,  -- The setting `job`, else the run's name without its trailing numbers and dates.
  (
    SELECT md5(string_agg(concat_ws(' ', op_type, input_shapes), ',' ORDER BY op_type, input_shapes))
    FROM (SELECT DISTINCT op_type, input_shapes FROM operators_by_shape)
  )::VARCHAR AS workload,  -- Equal for runs with the same operators and shapes.
  (SELECT usual_work FROM usual)::VARCHAR AS work,  -- The passes that its times are of, as in `step_facts`; NULL for all steps.
  (SELECT max(captured_ns) FROM ranks)::BIGINT AS captured_ns,  -- When collection stopped, since the Unix epoch.
  (SELECT count(*) FROM ranks)::BIGINT AS rank_count,  -- Ranks captured.
  (SELECT greatest(count(DISTINCT step), least(count(*), 1)) FROM step_times)::BIGINT AS step_count,  -- Steps captured; 1 without steps.
  median(step_ns)::BIGINT AS step_ns,  -- The whole step.
  median(computing_ns)::BIGINT AS computing_ns,  -- Some compute kernel ran.
  median(exposed_communication_ns)::BIGINT AS exposed_communication_ns,  -- Communication that no computing hid.
  median(idle_ns)::BIGINT AS idle_ns,  -- Nothing ran.
  getvariable('regression_share')::DOUBLE AS regression_share  -- The setting of that name, as it stood for this run.
FROM per_step
