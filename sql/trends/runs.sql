-- One row for each run in the lake.
-- Scope: lake
-- Grain: run
WITH labelled AS (
  SELECT run, string_agg(key || '=' || value, ', ' ORDER BY key) AS labels FROM run_labels GROUP BY run
)

SELECT
  run,
  version,
  make_timestamp(captured_ns // 1000)::TIMESTAMP AS captured_at,  -- When collection stopped, in UTC; NULL where the dumps do not say.
  verdict,
  job,
  rank_count,
  step_ns,
  labels::VARCHAR AS labels,  -- Its `run_labels` as one text, such as `commit=4f2a, experiment=moe`.
  published_at,
  read_at,
  source
FROM _versions
LEFT JOIN run_summaries USING (run)
LEFT JOIN (SELECT run, verdict FROM run_health) USING (run)
LEFT JOIN labelled USING (run)
ORDER BY published_at, run
