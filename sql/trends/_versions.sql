-- The newest version of each run. Only the columns are declared here: the rows come from the manifests.
-- Scope: lake
SELECT
  NULL::VARCHAR AS run,
  NULL::BIGINT AS version,  -- Its newest version.
  NULL::TIMESTAMP AS published_at,  -- When that was published, in UTC.
  NULL::TIMESTAMP AS read_at,  -- When its dumps were last read, in UTC. NULL for a version of 0.1.0.
  NULL::VARCHAR AS source  -- The job's folder.
WHERE false
