-- How long each pipeline stage computes in a step, with the kernels of ranks at fault at their normal speed.
-- Grain: stage
-- Needs: rank_steps
WITH stages AS (
  SELECT
    own.stage,
    list(DISTINCT own.rank ORDER BY own.rank) AS ranks,
    avg((own_computing_ns - slow_kernels_ns) * stretch) AS load_ns,
    median(job_ratio * (1 - slow_kernels_ns / nullif(own.computing_ns, 0))) AS kernel_ratio
  FROM rank_steps AS own
  JOIN _peer_steps AS cells ON cells.rank = own.rank AND cells.step IS NOT DISTINCT FROM own.step
  JOIN _device_speeds AS speeds ON speeds.rank = own.rank AND speeds.step IS NOT DISTINCT FROM own.step
  WHERE own.is_judged AND own.stage IS NOT NULL AND own.computing_ns > 0
  GROUP BY own.stage
)

SELECT
  stage,
  ranks::BIGINT[] AS ranks,  -- Its captured ranks.
  load_ns::BIGINT AS computing_ns,  -- Mean over its ranks and the steps; the whole capture where there are no steps.
  quantile_disc(load_ns, 0.5) OVER ()::BIGINT AS normal_ns,  -- That of the median stage.
  kernel_ratio::DOUBLE AS kernel_ratio,  -- Its time over the median stage's for kernels of equal shapes.
  (load_ns > (1 + getvariable('slow_stage_share')) * quantile_disc(load_ns, 0.5) OVER ())::BOOLEAN AS is_heavy  -- Clearly more than the median stage.
FROM stages
ORDER BY stage
