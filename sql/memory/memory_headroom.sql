-- How near each rank came to its device's limit, nearest first.
-- Needs: memory_peaks
--
-- The whole process (APP) and the driver (HAL) each hold the pools, so the largest of the three counts.
WITH taken AS (
  SELECT
    rank, process, device,
    greatest(
      max(coalesce(peak_reserved_bytes, peak_bytes)) FILTER (pool IN ('APP', 'HAL')),
      sum(coalesce(peak_reserved_bytes, peak_bytes)) FILTER (pool NOT IN ('APP', 'HAL'))
    ) AS bytes
  FROM memory_peaks WHERE pool NOT ILIKE '%host%' GROUP BY ALL
),

told AS (
  SELECT rank, max(pool_reserved_bytes) FILTER (event = 'SNAPSHOT') AS total, bool_or(type = 'OOM_TRIGGER') AS ran_out
  FROM memory_events WHERE event IN ('SNAPSHOT', 'OOM_DETAIL') GROUP BY rank
),

limited AS (
  SELECT
    taken.*, ran_out,
    coalesce(nullif(greatest(getvariable('device_memory_gib'), 0), 0) * 2 ^ 30, nullif(total, 0), memory_gib * 2 ^ 30) AS capacity
  FROM (SELECT rank, device, sum(bytes) AS bytes FROM taken GROUP BY ALL) AS taken
  LEFT JOIN told USING (rank)
  LEFT JOIN chips USING (rank)
  LEFT JOIN known_chips() USING (soc)
)

SELECT
  (row_number() OVER (ORDER BY ran_out IS true DESC, capacity - bytes, bytes DESC, rank, device))::BIGINT AS position,  -- 1 is nearest; without limits, the fullest.
  rank,
  device::BIGINT AS device,  -- Device number; NULL in a profile.
  bytes::BIGINT AS peak_bytes,  -- The most that it took from the device.
  capacity::BIGINT AS capacity_bytes,  -- The device's memory; NULL unless a snapshot, the chip or `device_memory_gib` gives it.
  (capacity - bytes)::BIGINT AS headroom_bytes,  -- What was left.
  (bytes / capacity)::DOUBLE AS share,  -- Of the device's memory.
  (ran_out IS true)::BOOLEAN AS ran_out  -- The dump records an allocation that failed.
FROM limited
ORDER BY 1
