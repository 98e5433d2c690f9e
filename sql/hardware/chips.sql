-- Each rank's chip and its peaks. They are NULL for a chip that is not known: name it with `--soc`.
-- Scope: rank
-- Grain: rank
--
-- A cube core does 8,192 FP16 operations a cycle. A name may stand for several chips, as a dump's always does. Then the
-- dump's cores and frequency tell them apart, and a figure is given only if all that fit agree on it.
-- No dump says which of its two kinds of memory a 910B has. The second is taken if `--soc` ends in -CJ, as the vendor
-- calls it, or if the device was measured at more than the first allows.
WITH measured AS (
  SELECT rank, max(bytes_per_s) / 1e9 AS highest_gb_per_s
  FROM (
    SELECT rank, sum(value) AS bytes_per_s
    FROM system_samples
    WHERE module = 'hbm' AND metric IN ('read_bandwidth', 'write_bandwidth')
    GROUP BY rank, time_ns
  )
  GROUP BY rank
),

named AS (
  SELECT
    *,
    nullif(trim(getvariable('soc')), '') AS chosen,
    regexp_replace(upper(coalesce(chosen, chip)), '^ASCEND[ _-]?|-CJ$', '', 'g') AS name
  FROM ranks
  LEFT JOIN measured USING (rank)
),

candidates AS (
  SELECT
    rank, known.*,
    (known.cube_cores = named.cube_cores AND known.rated_mhz = named.rated_mhz) IS true AS fits_dump,
    chosen ILIKE '%-CJ' OR highest_gb_per_s BETWEEN 1.05 * memory_gb_per_s AND cj_memory_gb_per_s AS is_cj,
    chosen IS NOT NULL AND soc = name OR count(*) OVER (PARTITION BY rank) = 1 AND regexp_full_match(name, spellings) AS is_the_one
  FROM named
  JOIN known_chips() AS known ON regexp_full_match(name, spellings) OR upper(family) = 'ASCEND' || name
),

memories AS (
  SELECT
    * REPLACE (
      if(is_cj, cj_memory_gb_per_s, memory_gb_per_s) AS memory_gb_per_s, if(is_cj, cj_l2_gb_per_s, l2_gb_per_s) AS l2_gb_per_s
    )
  FROM candidates
  QUALIFY if(bool_or(is_the_one) OVER (PARTITION BY rank), is_the_one, fits_dump)
),

fitting AS (
  SELECT
    rank,
    if(count(*) = 1, min(soc), NULL) AS soc,
    min(cube_cores) AS cube_cores,
    min(vector_cores) AS vector_cores,
    min(rated_mhz) AS rated_mhz,
    if(min(fp32_tflops) = max(fp32_tflops), min(fp32_tflops), NULL) AS fp32_tflops,
    -- The sources round differently.
    if(max(memory_gb_per_s) < 1.05 * min(memory_gb_per_s), max(memory_gb_per_s), NULL) AS memory_gb_per_s,
    if(count(l2_gb_per_s) = count(*), min(l2_gb_per_s), NULL) AS l2_gb_per_s
  FROM memories
  GROUP BY rank
),

merged AS (
  SELECT
    rank, fp32_tflops, l2_gb_per_s,
    coalesce(nullif(greatest(getvariable('hbm_peak_gb_per_s'), 0), 0), memory_gb_per_s) AS memory_gb_per_s,
    coalesce(if(name = upper(soc) OR chosen IS NULL, soc, NULL), chosen, chip) AS soc,
    coalesce(fitting.cube_cores, named.cube_cores) AS cores,
    coalesce(fitting.vector_cores, named.vector_cores) AS vector_cores,
    coalesce(fitting.rated_mhz, named.rated_mhz) AS mhz,
    coalesce(nullif(greatest(getvariable('peak_tflops'), 0), 0), if(rank IN (SELECT rank FROM candidates), cores * mhz * 8192 / 1e6, NULL)) AS peak
  FROM named
  LEFT JOIN fitting USING (rank)
)

SELECT
  rank,
  soc::VARCHAR AS soc,  -- The chip, or its family where the dump does not tell which of them.
  cores::BIGINT AS cube_cores,  -- AI Cores of the device.
  vector_cores::BIGINT AS vector_cores,  -- Vector cores of the device.
  mhz::DOUBLE AS rated_mhz,  -- Rated AI Core frequency.
  nullif(peak, 0)::DOUBLE AS peak_tflops,  -- Dense FP16 or BF16 on the cube cores; INT8 is twice that.
  fp32_tflops::DOUBLE AS fp32_tflops,  -- FP32 on the cube cores.
  memory_gb_per_s::DOUBLE AS memory_gb_per_s,  -- Peak bandwidth of device memory.
  l2_gb_per_s::DOUBLE AS l2_gb_per_s  -- Peak bandwidth of the L2 cache.
FROM merged
ORDER BY rank
