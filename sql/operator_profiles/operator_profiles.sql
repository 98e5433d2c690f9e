-- One row per launch profiled by `msprof op`: its work, its traffic, how evenly its cores ran and its busiest pipe.
-- Grain: launch
-- Needs: operator_launches
WITH cores AS (
  SELECT
    launch,
    count_if(starts_with(core, 'cube')) AS cube_cores_used, count_if(starts_with(core, 'vector')) AS vector_cores_used,
    sum(cube_flops) AS cube_flops, sum(vector_flops) AS vector_flops, sum(memory_bytes) AS memory_bytes, sum(l2_bytes) AS l2_bytes,
    sum(l2_hit_rate * bytes) / nullif(sum(bytes) FILTER (l2_hit_rate IS NOT NULL), 0) AS hit_rate,
    -- The kind of core that ends last decides the launch, so its spread is the one that costs time.
    arg_max(time_ratio, (duration_ns, block)) - 1 AS imbalance, arg_max(block, (duration_ns, block)) AS slowest_block,
    if(starts_with(arg_max(core, (duration_ns, block)), 'cube'), 'cube', 'vector') AS main_kind
  FROM operator_cores
  GROUP BY launch
),

pipes AS (
  SELECT launch, arg_max(pipe, (busy, pipe)) AS pipe, max(busy) AS busy
  FROM (
    SELECT launch, pipe, avg(share) AS busy FROM operator_pipes JOIN cores USING (launch) WHERE starts_with(core, main_kind) GROUP BY ALL
  )
  GROUP BY launch
),

traffic AS (
  SELECT launch, sum(bytes) FILTER (path = 'main_read') AS read_bytes, sum(bytes) FILTER (path = 'main_write') AS written_bytes
  FROM operator_paths
  GROUP BY launch
)

SELECT
  launch,
  op_name,
  op_type,
  soc,
  device,
  duration_ns,
  blocks,
  mix_blocks,
  mhz,
  coalesce(operator_launches.rated_mhz, chips.rated_mhz)::DOUBLE AS rated_mhz,  -- Rated AI Core frequency.
  cube_cores_used::BIGINT AS cube_cores_used,  -- Cube cores with counters.
  vector_cores_used::BIGINT AS vector_cores_used,  -- Vector cores with counters.
  imbalance::DOUBLE AS imbalance,  -- How much longer the slowest core ran than the mean of its kind, as a share.
  slowest_block::BIGINT AS slowest_block,  -- The block of that core.
  main_kind::VARCHAR AS slowest_kind,  -- Its kind: cube or vector.
  cube_flops::DOUBLE AS cube_flops,  -- Operations of all cubes; NULL without MemoryL0.
  vector_flops::DOUBLE AS vector_flops,  -- Operations of all vector units.
  (
    if(op_type = 'vector' OR cube_flops = 0, vector_flops, cube_flops) / nullif(duration_ns, 0) / 1000
  )::DOUBLE AS tflops,  -- Of the cubes; of the vector units where no cube works.
  read_bytes::BIGINT AS read_bytes,  -- Read from outside the cores, hits in L2 included.
  written_bytes::BIGINT AS written_bytes,  -- Written there.
  memory_bytes::BIGINT AS memory_bytes,  -- Traffic that missed L2, at most.
  l2_bytes::BIGINT AS l2_bytes,  -- Traffic through L2.
  hit_rate::DOUBLE AS l2_hit_rate,  -- Mean over the cores, by their traffic.
  pipe::VARCHAR AS busiest_pipe,  -- On the kind of core that ends last.
  busy::DOUBLE AS pipe_share,  -- Share of those cores' time for which it was busy.
  operator_launches.path
FROM operator_launches
LEFT JOIN chips USING (rank)
LEFT JOIN cores USING (launch)
LEFT JOIN pipes USING (launch)
LEFT JOIN traffic USING (launch)
ORDER BY launch
