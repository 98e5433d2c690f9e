-- The parallel strategy as the job declares it. Each size is NULL where the metadata does not give it.
WITH declared AS (
  SELECT replace(key, 'distributed_args.', '') AS key, TRY_CAST(value AS BIGINT) AS size
  FROM metadata
  WHERE key LIKE 'distributed_args.%'
  UNION ALL
  SELECT role, len(members) FROM declared_groups
)

SELECT
  max(size) FILTER (key IN ('world_size', 'default_group'))::BIGINT AS world_size,  -- Ranks of the job.
  max(size) FILTER (key IN ('tensor_model_parallel_size', 'tp'))::BIGINT AS tp,  -- Tensor parallel size.
  max(size) FILTER (key IN ('pipeline_model_parallel_size', 'pp'))::BIGINT AS pp,  -- Pipeline stages.
  max(size) FILTER (key IN ('data_parallel_size', 'dp'))::BIGINT AS dp,  -- Data parallel size.
  max(size) FILTER (key IN ('context_parallel_size', 'cp'))::BIGINT AS cp,  -- Context parallel size.
  max(size) FILTER (key IN ('expert_model_parallel_size', 'ep', 'exp'))::BIGINT AS ep  -- Expert parallel size.
FROM declared
