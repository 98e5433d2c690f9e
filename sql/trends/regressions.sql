-- Runs whose step is slower than in the earlier runs of their workload. `tracelake compare BASELINE_RUN RUN` gives the causes.
-- Scope: lake
-- Grain: run
--
-- The runs that share a `baseline_run` are one regression, and those of them with a rank at fault another. It lasts until
-- a run is nearer to the baseline than to the fastest of them, also once it has become the baseline itself.
WITH slower AS MATERIALIZED (
  SELECT
    *, first(run) OVER stretch AS began_run, first(place) OVER stretch AS began_place,
    (min(step_ns) OVER stretch + first(baseline_ns) OVER stretch) / 2 AS halfway_ns
  FROM run_trends
  JOIN _run_series USING (run)
  WHERE is_regression
  WINDOW stretch AS (PARTITION BY baseline_run, verdict = 'slow_rank' ORDER BY place ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
),

endings AS (
  SELECT began_run, arg_min(later.run, later.place) AS ended_run
  FROM slower
  JOIN (FROM run_trends JOIN _run_series USING (run) WHERE is_regression IS NOT NULL) AS later
    ON later.series = slower.series AND later.place > began_place
  WHERE slower.run = began_run
    AND (later.step_ns < halfway_ns OR (slower.verdict = 'slow_rank' AND later.verdict = 'healthy'))
  GROUP BY began_run
),

operators AS (
  SELECT slower.run, op_type, sum(per_step_ns) FILTER (side = slower.run) AS new_ns, sum(per_step_ns) FILTER (side = baseline_run) AS base_ns
  FROM (SELECT run, baseline_run, unnest([run, baseline_run]) AS side FROM slower) AS slower
  JOIN operator_trends ON operator_trends.run = side
  GROUP BY ALL
),

-- New operators are taken to replace those that went, so that one which was only renamed has not grown.
growths AS (
  SELECT
    run, op_type,
    new_ns - coalesce(base_ns, new_ns * sum(base_ns) FILTER (new_ns IS NULL) OVER own / sum(new_ns) FILTER (base_ns IS NULL) OVER own, 0) AS growth_ns
  FROM operators
  WINDOW own AS (PARTITION BY run)
),

records AS (
  SELECT run, json_merge_patch(coalesce(recorded, '{}'), coalesce(labels, '{}')) AS recorded
  FROM run_summaries
  LEFT JOIN (SELECT run, json_group_object('label ' || key, value) AS labels FROM run_labels GROUP BY run) USING (run)
  WHERE run IN (SELECT unnest([run, baseline_run]) FROM slower)
)

SELECT
  slower.run,
  job,
  captured_ns,
  verdict,
  step_ns,
  baseline_ns,
  change,
  earlier_runs,
  captured_at,
  baseline_run,
  began_run::VARCHAR AS began_run,  -- The first run that was this slow.
  ended_run::VARCHAR AS ended_run,  -- The first run after that which was fast again, or no longer had a rank at fault; NULL while it lasts.
  if(
    growth_ns > getvariable('_telling_growth_share') * (step_ns - baseline_ns), op_type, NULL
  )::VARCHAR AS op_type,  -- The operator type that grew most since `baseline_run`; NULL where that explains little of the change.
  differences_of(base.recorded, own.recorded)::VARCHAR[] AS differences  -- In recorded versions, settings and labels, from `baseline_run`.
FROM slower
LEFT JOIN endings USING (began_run)
LEFT JOIN (SELECT run, arg_max(op_type, (growth_ns, op_type)) AS op_type, max(growth_ns) AS growth_ns FROM growths WHERE growth_ns > 0 GROUP BY run) USING (run)
JOIN records AS own ON own.run = slower.run
JOIN records AS base ON base.run = baseline_run
ORDER BY job, place
