-- Settings that slow a job. A variable that the dump does not record is not judged.
-- Needs: metadata
-- Feeds: claims
WITH judged AS (
  SELECT
    rank, key[15:] AS name, trim(coalesce(value, '')) AS setting,
    CASE
      WHEN name = 'ASCEND_LAUNCH_BLOCKING' AND setting = '1' THEN 'fix_env_blocking'
      WHEN name = 'ASCEND_GLOBAL_LOG_LEVEL' AND setting IN ('0', '1', '2') THEN 'fix_env_logging'
      WHEN name IN ('HCCL_RDMA_TC', 'HCCL_RDMA_SL', 'HCCL_ALGO') AND setting <> '' THEN 'fix_env_hccl'
      WHEN name = 'ACLNN_CACHE_LIMIT' AND coalesce(TRY_CAST(setting AS BIGINT), 0) < 10000 THEN 'fix_env_aclnn_cache'
      WHEN name = 'HOST_CACHE_CAPACITY' AND setting IN ('', '0') THEN 'fix_env_host_cache'
      WHEN name = 'PYTORCH_NPU_ALLOC_CONF' AND NOT regexp_matches(setting, 'expandable_segments: *True') THEN 'fix_env_allocator'
    END AS action
  FROM metadata
  WHERE starts_with(key, 'ENV_VARIABLES.')
)

SELECT
  rank, name::VARCHAR AS subject, 'idle'::VARCHAR AS budget,
  if(setting = '', 'advice_env_unset', 'advice_env_set') AS message_key, json_object('value', setting) AS message_args,
  action::VARCHAR AS action_key, (action IN ('fix_env_blocking', 'fix_env_logging'))::BOOLEAN AS is_grave
FROM judged
WHERE action IS NOT NULL
