-- FLOPs and MFU of each whole step on each rank. Recomputed activations count, as they are in the kernels.
-- Scope: rank
-- Grain: rank, step
-- Needs: operator_work
WITH work AS (
  SELECT
    rank, step,
    sum(flops * calls) AS flops,
    sum(total_ns) FILTER (flops IS NOT NULL) AS counted_ns,
    -- A GPU trace does not say which kernels multiply.
    sum(total_ns) FILTER (flops IS NOT NULL OR core IN ('AI_CORE', 'MIX_AIC', 'GPU')) AS cube_ns
  FROM operator_work
  GROUP BY ALL
  HAVING count(flops) > 0
),

driven AS (
  SELECT rank, greatest(count(DISTINCT device), 1) AS devices FROM kernels GROUP BY rank
)

SELECT
  work.rank,
  work.step,
  step_ns,
  flops::DOUBLE AS flops,  -- Of the step's products, attention and convolutions.
  devices::BIGINT AS devices,  -- Devices that the rank drove.
  (flops / devices / nullif(step_ns, 0) / 1000)::DOUBLE AS tflops,  -- Of one device over the whole step, idle time included.
  peak_tflops,
  (flops / devices / nullif(step_ns, 0) / 1000 / peak_tflops)::DOUBLE AS mfu,  -- Share of the FP16 peak; NULL for an unknown chip.
  (counted_ns / nullif(cube_ns, 0))::DOUBLE AS counted_share  -- Of cube kernels' time (on a GPU, of all kernels'), the part with known FLOPs. Below 1, `mfu` is a lower bound.
FROM work
JOIN step_times ON step_times.rank = work.rank AND step_times.step IS NOT DISTINCT FROM work.step
JOIN driven ON driven.rank = work.rank
LEFT JOIN chips ON chips.rank = work.rank
ORDER BY work.rank, work.step
