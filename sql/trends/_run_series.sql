-- Each run's place in time, and the series of runs that it can be compared with.
-- Scope: lake
--
-- Hosts' clocks do not agree to the second, so runs of one minute go by their names, as do runs without a time. A text dump
-- may not name its chip, which is then the only one that its workload, or else the lake, is known to have run on.
-- A run that recomputes has the workload of one with the same backward pass that does not.
WITH joined AS (
  SELECT * REPLACE (
    if(backward_workload IS NULL, workload, first(workload) OVER (PARTITION BY backward_workload ORDER BY products, workload)) AS workload
  )
  FROM (SELECT run, workload, backward_workload, products, work, world_size, rank_count, chip, captured_ns FROM run_summaries)
),

chipped AS (
  SELECT * REPLACE (
    coalesce(chip, if(min(chip) OVER own = max(chip) OVER own, min(chip) OVER own, NULL), if(min(chip) OVER () = max(chip) OVER (), min(chip) OVER (), NULL)) AS chip
  )
  FROM joined
  WINDOW own AS (PARTITION BY workload)
)

SELECT
  run,
  row_number() OVER (ORDER BY captured_ns // 60_000_000_000, length(run), run)::BIGINT AS place,
  dense_rank() OVER (ORDER BY workload, if(workload IS NULL, run, ''), work, coalesce(world_size, rank_count), chip)::BIGINT AS series,
  chip::VARCHAR AS chip,
  workload::VARCHAR AS workload
FROM chipped
