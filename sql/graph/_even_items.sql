-- How each item's work would be shared out in an even job.
-- Needs: _items
--
-- The n-th calls of one name in one step are the same work on all peers that have as many, and share a slot. Those are
-- evened call by call, so that uneven microbatches are too. Peers that were cut at different places are not evened.
WITH items AS (
  SELECT
    items.item, items.rank, peer_step, peer_group, kind, name, calls, work_ns, stretch, is_ragged, stage,
    kind = 'kernel' AND items.is_counted AS is_evened,
    coalesce(work_factor, 1) AS cured_work, coalesce(gap_factor, 1) AS cured_gap
  FROM _items AS items
  LEFT JOIN _cures USING (item)
  LEFT JOIN (SELECT rank, step, stretch, is_ragged, stage FROM _peer_steps) AS cells
    ON cells.rank = items.rank AND cells.step IS NOT DISTINCT FROM items.step
),

slots AS (
  SELECT peer_group, peer_step, name, calls, sum(calls) OVER (ORDER BY peer_group, peer_step, name, calls) - calls AS first_slot
  FROM (SELECT DISTINCT peer_group, peer_step, name, calls FROM items WHERE is_evened AND NOT is_ragged)
),

shared_items AS (
  SELECT
    items.*, first_slot,
    if(first_slot IS NULL, work_ns, avg(work_ns) OVER slot) AS shared_ns,
    if(first_slot IS NULL, work_ns * cured_work, avg(work_ns * cured_work) OVER slot) AS cured_shared_ns
  FROM items
  LEFT JOIN slots ON is_evened AND slots.peer_group = items.peer_group AND slots.calls = items.calls
    AND slots.peer_step IS NOT DISTINCT FROM items.peer_step AND slots.name IS NOT DISTINCT FROM items.name
  WINDOW slot AS (PARTITION BY first_slot)
),

-- What is left once the slots are shared, as where peers run different kernels, is evened by the step's total.
step_factors AS (
  SELECT
    rank, peer_step,
    avg(sum(cured_shared_ns * stretch)) OVER (PARTITION BY peer_group, peer_step) / nullif(sum(cured_shared_ns * stretch), 0) AS among_peers,
    avg(sum(shared_ns)) OVER (PARTITION BY peer_step) / nullif(sum(shared_ns), 0) AS among_all
  FROM shared_items
  WHERE is_evened
  GROUP BY rank, peer_step, peer_group
)

SELECT
  item,
  first_slot::BIGINT AS first_slot,
  cured_work::DOUBLE AS cured_work,
  cured_gap::DOUBLE AS cured_gap,
  if(is_evened, coalesce(among_peers, 1), 1)::DOUBLE AS even_factor,  -- After which peers have equal work, but for their faults.
  CASE
    WHEN first_slot IS NOT NULL THEN coalesce(among_all, 1)
    WHEN kind = 'kernel' THEN cured_work * coalesce((SELECT avg(computing_ns) FROM stage_loads) / nullif(loads.computing_ns, 0), 1)
    ELSE cured_work
  END::DOUBLE AS ideal_factor  -- After which all ranks have equal work, and no host stalls.
FROM shared_items
LEFT JOIN step_factors ON step_factors.rank = shared_items.rank AND step_factors.peer_step IS NOT DISTINCT FROM shared_items.peer_step
LEFT JOIN stage_loads AS loads USING (stage)
ORDER BY item
