-- The labels of each run, from `tracelake label`, `run --label` and the job's folder.
-- Scope: lake
-- Grain: run, key
--
-- Only the columns are declared here: the rows are kept beside each run's manifests.
SELECT
  NULL::VARCHAR AS run,
  NULL::VARCHAR AS key,  -- Such as commit or experiment.
  NULL::VARCHAR AS value  -- As text.
WHERE false
