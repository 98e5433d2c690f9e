-- The memory workload of a profiled launch: what each core moved over each path. Main memory includes hits in L2.
-- Grain: launch, block, core, path
-- Needs: operator_counters
--
-- A path is recorded as requests, as a size, or as a bandwidth: over the task for a mixed kernel, else over the core's time.
WITH paths(path, request_bytes, size, bandwidth, cube_pipe, vector_pipe) AS (
  VALUES
    ('main_read', 128, 'read_main_memory_datas_kb', 'main_mem_read_bw_gb_s', NULL, NULL),
    ('main_write', 128, 'write_main_memory_datas_kb', 'main_mem_write_bw_gb_s', NULL, NULL),
    ('gm_to_l1', 256, 'gm_to_l1_datas_kb', NULL, 'mte2', NULL),
    ('l1_to_gm', 128, 'l1_to_gm_datas_kb_estimate', NULL, 'mte3', NULL),
    ('to_l0a', 256, NULL, 'l0a_write_bw_gb_s', 'mte1', NULL),
    ('to_l0b', 128, NULL, 'l0b_write_bw_gb_s', 'mte1', NULL),
    ('l0a_to_cube', 512, NULL, 'l0a_read_bw_gb_s', 'cube', NULL),
    ('l0b_to_cube', 512, NULL, 'l0b_read_bw_gb_s', 'cube', NULL),
    ('cube_to_l0c', 1024, NULL, 'l0c_write_bw_cube_gb_s', 'cube', NULL),
    ('l0c_to_cube', 1024, NULL, 'l0c_read_bw_cube_gb_s', 'cube', NULL),
    ('l0c_to_l1', 128, 'l0c_to_l1_datas_kb', NULL, 'fixpipe', NULL),
    ('l0c_to_gm', 128, 'l0c_to_gm_datas_kb', NULL, 'fixpipe', NULL),
    ('gm_to_ub', 128, 'gm_to_ub_datas_kb', 'gm_to_ub_bw_gb_s', NULL, 'mte2'),
    ('ub_to_gm', 128, 'ub_to_gm_datas_kb', 'ub_to_gm_bw_gb_s', NULL, 'mte3'),
    ('ub_to_vector', 256, NULL, 'ub_read_bw_vector_gb_s', NULL, 'vector'),
    ('vector_to_ub', 256, NULL, 'ub_write_bw_vector_gb_s', NULL, 'vector')
),

moved AS (
  SELECT
    launch, block, core, paths.path, duration_ns, request_bytes, coalesce(cube_pipe, vector_pipe) AS pipe,
    coalesce(
      counters[paths.path || '_requests'] * request_bytes,
      counters[size] * 1024,
      round(counters[bandwidth] * 1.073741824 * if(op_type = 'mix', duration_ns, core_ns) / request_bytes) * request_bytes
    ) AS bytes,
    coalesce(counters[paths.path || '_bw_usage_rate'], counters[paths.path || '_bw_usage_rate_estimate']) / 100 AS usage
  FROM (SELECT *, map(names, readings) AS counters FROM _core_counters)
  JOIN operator_launches USING (launch), paths
)

SELECT
  launch,
  block,
  core,
  path::VARCHAR AS path,  -- Such as main_read, gm_to_l1 or ub_to_gm.
  pipe::VARCHAR AS pipe,  -- The pipe that drives it.
  (bytes / request_bytes)::BIGINT AS requests,  -- Single requests.
  bytes::BIGINT AS bytes,  -- Moved.
  (bytes / nullif(duration_ns, 0))::DOUBLE AS gb_per_s,  -- Over the whole launch, in 10^9 bytes; the vendor counts in 2^30.
  if(active_ns >= 10, bytes / active_ns, NULL)::DOUBLE AS active_gb_per_s,  -- While its pipe was busy; NULL for an idle pipe.
  usage::DOUBLE AS usage  -- Share of the path's peak, as the profile gives it.
FROM moved
LEFT JOIN operator_pipes USING (launch, block, core, pipe)
WHERE bytes IS NOT NULL
ORDER BY launch, block, core, path
