-- Each part of each rank's step in two runs.
-- Scope: pair
--
-- Steps pair by number. Where the runs share none, they pair in order.
WITH numbered AS (
  SELECT
    *,
    if(
      EXISTS (SELECT step FROM base.step_breakdown INTERSECT SELECT step FROM new.step_breakdown),
      coalesce(step, -1),
      dense_rank() OVER (PARTITION BY side ORDER BY step)
    ) AS place
  FROM pair.step_breakdown
),

parts AS (
  FROM numbered UNPIVOT INCLUDE NULLS (value_ns FOR part IN (
    step_ns, host_step_ns, preparing_ns, computing_ns, communication_ns, overlapped_ns, exposed_communication_ns,
    free_ns, wait_ns, transfer_ns, copy_ns, exposed_copy_ns, idle_ns
  ))
)

SELECT
  rank,
  after.step,
  before.step::BIGINT AS base_step,  -- The step that it is set against.
  part::VARCHAR AS part,  -- A column of `step_breakdown`.
  before.value_ns::BIGINT AS base_ns,  -- In the base run.
  after.value_ns::BIGINT AS new_ns,  -- In the new run.
  (after.value_ns - before.value_ns)::BIGINT AS change_ns  -- New less base.
FROM (FROM parts WHERE side = 'new') AS after
JOIN (FROM parts WHERE side = 'base') AS before USING (rank, place, part)
ORDER BY rank, after.step, part
