-- Core occupancy of a profiled launch: each core's time, work, traffic and hits, against the others of its kind.
-- Grain: launch, block, core
-- Needs: operator_counters
--
-- The vendor's `cube_fops` counts instructions, not operations. A cube does 8,192 for each read of L0B, twice that on integers.
WITH traffic AS (
  SELECT
    launch, block, core, sum(bytes) FILTER (starts_with(path, 'main_')) AS bytes, max(requests) FILTER (path = 'l0b_to_cube') AS steps
  FROM operator_paths
  GROUP BY ALL
),

counted AS (
  SELECT
    launch, block, core, core_ns, steps, c['total_cycles'] AS cycles, c['vec_fops'] AS vector_flops,
    coalesce(bytes, c['throughput_bytes']) AS bytes,
    coalesce(c['cube_int_instr_number'] / nullif(c['cube_total_instr_number'], 0), 0) AS integers,
    c['cube_total_instr_number'] = 0 AS is_cube_unused,
    c['r0_read_cache_hit'] + c['r1_read_cache_hit'] AS read_hits,
    c['r0_read_cache_miss_allocate'] + c['r1_read_cache_miss_allocate'] AS read_misses,
    c['write_cache_hit'] AS write_hits,
    c['write_cache_miss_allocate'] AS write_misses,
    c['l2_cache_hit_rate'] / 100 AS given_rate,
    128 * coalesce(read_misses, c['block_read_miss']) + 512 * coalesce(write_misses, c['block_write_miss']) AS missed_bytes,
    128 * coalesce(read_hits, c['block_read_hit']) + 512 * coalesce(write_hits, c['block_write_hit']) AS hit_bytes
  FROM (SELECT *, map(names, readings) AS c FROM _core_counters)
  LEFT JOIN traffic USING (launch, block, core)
)

SELECT
  launch,
  block,
  core,
  core_ns AS duration_ns,
  cycles::BIGINT AS cycles,  -- Cycles for which it ran.
  (core_ns / nullif(avg(core_ns) OVER alike, 0))::DOUBLE AS time_ratio,  -- Its time over the mean of its kind, cube or vector.
  (core_ns > (1 + getvariable('core_imbalance_share')) * avg(core_ns) OVER alike)::BOOLEAN AS is_slow,  -- Clearly above that mean.
  if(is_cube_unused, 0, 8192 * steps * (1 + integers))::DOUBLE AS cube_flops,  -- Operations of its cube; NULL without MemoryL0.
  integers::DOUBLE AS integer_share,  -- Of its cube instructions, those on integers.
  vector_flops::DOUBLE AS vector_flops,  -- Operations of its vector unit.
  bytes::BIGINT AS bytes,  -- Read and written outside the core.
  coalesce((read_hits + write_hits) / nullif(read_hits + write_hits + read_misses + write_misses, 0), given_rate)::DOUBLE AS l2_hit_rate,  -- Of all requests.
  (read_hits / nullif(read_hits + read_misses, 0))::DOUBLE AS l2_read_hit_rate,  -- Of reads.
  (write_hits / nullif(write_hits + write_misses, 0))::DOUBLE AS l2_write_hit_rate,  -- Of writes.
  missed_bytes::BIGINT AS memory_bytes,  -- Traffic that missed L2, at most. `visualize_data.bin` gives a block's on its first core.
  (missed_bytes + hit_bytes)::BIGINT AS l2_bytes  -- Traffic through L2, likewise.
FROM counted
WINDOW alike AS (PARTITION BY launch, left(core, 4))
ORDER BY launch, block, core
