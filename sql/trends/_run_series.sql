-- Each run's place in time, and the series of runs that it can be compared with.
-- Scope: lake
--
-- Hosts' clocks do not agree to the second, so runs of one minute go by their names, as do runs without a time. A text dump
-- may not name its chip, which is then the only one that its workload, or else the lake, is known to have run on.
WITH chipped AS (
  SELECT * REPLACE (
    coalesce(chip, if(min(chip) OVER own = max(chip) OVER own, min(chip) OVER own, NULL), if(min(chip) OVER () = max(chip) OVER (), min(chip) OVER (), NULL)) AS chip
  )
  FROM run_summaries
  WINDOW own AS (PARTITION BY workload)
)

SELECT
  run,
  row_number() OVER (ORDER BY captured_ns // 60_000_000_000, length(run), run)::BIGINT AS place,
  dense_rank() OVER (ORDER BY workload, if(workload IS NULL, run, ''), work, coalesce(world_size, rank_count), chip)::BIGINT AS series,
  chip::VARCHAR AS chip
FROM chipped
