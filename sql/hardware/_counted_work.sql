-- Vector operations and memory traffic as the counters give them, beside the traffic that the shapes need.
-- Scope: rank
-- Needs: kernel_counters
--
-- A bandwidth counter is one core's mean in 2^30 bytes a second, so a kernel moves that over the cycles of all its cores.
WITH counted AS (
  SELECT
    rank, kernel_id,
    sum(value) FILTER (ends_with(counter, 'vector_fops')) AS vector_flops,
    sum(value) FILTER (counter IN ('aic_main_mem_read_bw', 'main_mem_read_bw')) AS cube_read,
    sum(value) FILTER (counter IN ('aic_main_mem_write_bw', 'main_mem_write_bw')) AS cube_write,
    sum(value) FILTER (counter = 'aiv_main_mem_read_bw') AS vector_read,
    sum(value) FILTER (counter = 'aiv_main_mem_write_bw') AS vector_write
  FROM kernel_counters
  WHERE contains(counter, 'main_mem_') OR ends_with(counter, 'vector_fops')
  GROUP BY ALL
),

shaped AS (
  SELECT
    rank, input_shapes, input_types, output_shapes, output_types,
    sum(vector_flops) AS vector_flops, sum(duration_ns) FILTER (vector_flops > 0) AS vector_ns,
    count(*) FILTER (coalesce(cube_read, vector_read) IS NOT NULL) AS calls,
    1073.741824 * sum(list_sum([cube_read * aic_cycles, vector_read * aiv_cycles]) / rated_mhz) AS read_bytes,
    1073.741824 * sum(list_sum([cube_write * aic_cycles, vector_write * aiv_cycles]) / rated_mhz) AS written_bytes
  FROM counted
  JOIN kernels USING (rank, kernel_id)
  LEFT JOIN chips USING (rank)
  GROUP BY ALL
),

sized AS (
  SELECT *, calls * tensor_bytes(input_shapes, input_types) AS needed_in, calls * tensor_bytes(output_shapes, output_types) AS needed_out
  FROM shaped
)

SELECT
  rank,
  sum(vector_flops)::DOUBLE AS vector_flops,
  sum(vector_ns)::BIGINT AS vector_ns,
  sum(read_bytes) FILTER (needed_in > 0)::DOUBLE AS read_bytes,
  sum(needed_in) FILTER (read_bytes IS NOT NULL)::DOUBLE AS input_bytes,
  sum(written_bytes) FILTER (needed_out > 0)::DOUBLE AS written_bytes,
  sum(needed_out) FILTER (written_bytes IS NOT NULL)::DOUBLE AS output_bytes
FROM sized
GROUP BY rank
