-- Each rank's chip and its peaks. They are NULL for a chip that is not known: name it with `--soc`.
-- Scope: rank
-- Grain: rank
--
-- A cube core does 8,192 FP16 operations a cycle. Dumps name only the family, so the chip is told by its cores and
-- frequency, and a figure is given only if all chips that fit agree on it.
WITH named AS (
  SELECT
    *,
    nullif(trim(getvariable('soc')), '') AS chosen,
    regexp_replace(upper(coalesce(chosen, chip)), '^ASCEND[ _-]?', '') AS name
  FROM ranks
),

fitting AS (
  SELECT
    rank,
    if(count(*) = 1, min(soc), NULL) AS soc,
    min(known.cube_cores) AS cube_cores,
    min(known.vector_cores) AS vector_cores,
    min(known.rated_mhz) AS rated_mhz,
    if(min(fp32_tflops) = max(fp32_tflops), min(fp32_tflops), NULL) AS fp32_tflops,
    if(min(memory_gb_per_s) = max(memory_gb_per_s), min(memory_gb_per_s), NULL) AS memory_gb_per_s,
    if(count(l2_gb_per_s) = count(*), min(l2_gb_per_s), NULL) AS l2_gb_per_s
  FROM named
  JOIN known_chips() AS known ON soc = name
    OR (chosen IS NULL AND family = chip AND known.cube_cores = named.cube_cores AND known.rated_mhz = named.rated_mhz)
  GROUP BY rank
),

merged AS (
  SELECT
    rank, fp32_tflops, memory_gb_per_s, l2_gb_per_s,
    coalesce(soc, chosen, chip) AS soc,
    coalesce(fitting.cube_cores, if(chosen IS NULL, named.cube_cores, NULL)) AS cores,
    coalesce(fitting.vector_cores, if(chosen IS NULL, named.vector_cores, NULL)) AS vector_cores,
    coalesce(fitting.rated_mhz, if(chosen IS NULL, named.rated_mhz, NULL)) AS mhz,
    fitting.rank IS NOT NULL OR regexp_matches(name, '^(910B?|310[BP])$') AS is_family_known,
    coalesce(nullif(greatest(getvariable('peak_tflops'), 0), 0), if(is_family_known, cores * mhz * 8192 / 1e6, NULL)) AS peak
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
