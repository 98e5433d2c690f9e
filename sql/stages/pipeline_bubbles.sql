-- How long each pipeline stage stood without a pass to run, in each step.
-- Grain: rank, step
-- Needs: pipeline_schedule
--
-- A pipeline is busy from its first stage's first forward pass to that stage's last backward pass. That is a duration
-- on one device, so clocks need not agree. A first stage is one that runs a pass before any transfer.
WITH stages AS (
  SELECT
    rank, step,
    count(*) FILTER (phase = 'forward') AS forward_passes,
    count(*) FILTER (phase = 'backward') AS backward_passes,
    sum(duration_ns) FILTER (phase = 'forward') AS forward_ns,
    sum(duration_ns) FILTER (phase = 'backward') AS backward_ns,
    sum(exposed_ns) AS exposed_ns,
    min(start_ns) FILTER (phase = 'forward') < min(start_ns) FILTER (phase = 'transfer') AS leads,
    max(start_ns + duration_ns) FILTER (phase IN ('forward', 'backward')) - min(start_ns) FILTER (phase = 'forward') AS own_ns
  FROM pipeline_schedule
  GROUP BY ALL
),

spanned AS (
  SELECT
    *,
    coalesce(forward_ns, 0) + coalesce(backward_ns, 0) AS passes_ns,
    avg(own_ns) FILTER (coalesce(stage = 0, leads)) OVER (PARTITION BY step, dp_index, tp_index) AS first_stage_ns,
    -- A step that the capture cut short has lost passes, which would look like a bubble.
    if(first_stage_ns IS NOT NULL AND backward_passes IN (0, forward_passes), greatest(first_stage_ns, own_ns), NULL) AS span_ns
  FROM stages
  LEFT JOIN layout USING (rank)
)

SELECT
  rank,
  step,
  stage,
  forward_passes::BIGINT AS forward_passes,  -- The microbatches, times the chunks of an interleaved stage.
  backward_passes::BIGINT AS backward_passes,  -- As many, in a whole training step.
  forward_ns::BIGINT AS forward_ns,  -- In forward passes.
  backward_ns::BIGINT AS backward_ns,  -- In backward passes.
  exposed_ns::BIGINT AS exposed_transfer_ns,  -- In sends and receives, batched ones too, with no computing beside them.
  span_ns::BIGINT AS pipeline_ns,  -- How long its pipeline was busy; NULL if the first stage is missing or passes do not pair up.
  (span_ns - passes_ns)::BIGINT AS bubble_ns,  -- The part of that in which this stage ran no pass.
  (1 - passes_ns / nullif(span_ns, 0))::DOUBLE AS bubble_share,  -- Of `pipeline_ns`.
  ((pp - 1) / nullif(forward_passes + pp - 1, 0))::DOUBLE AS ideal_share  -- What even stages and free transfers would leave.
FROM spanned
CROSS JOIN parallel_sizes
ORDER BY rank, step
