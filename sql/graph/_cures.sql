-- The factor on each item's time that would make a rank at fault like its peers.
-- Grain: item
-- Needs: _found_faults
--
-- A fault's extra time comes off the items that it names, or else off all of its kind in that step, in proportion.
WITH targets AS (
  SELECT
    items.rank, items.item, slows = 'host' AND kind <> 'host' AS is_gap, excess_ns / nullif(sum(if(slows = 'host', host_ns, work_ns)) OVER (PARTITION BY fault), 0) AS share
  FROM (SELECT *, row_number() OVER () AS fault FROM _found_faults) AS faults
  JOIN _items AS items ON items.rank = faults.rank
    AND if(slows = 'host', host_ns > 0, kind = slows)
    AND coalesce(items.item = faults.item, kind <> 'late_start'
      AND (faults.step IS NULL OR items.step = faults.step) AND (faults.name IS NULL OR items.name = faults.name))
)

SELECT
  rank,
  item,
  greatest(1 - coalesce(sum(share) FILTER (NOT is_gap), 0), 0)::DOUBLE AS work_factor,
  greatest(1 - coalesce(sum(share) FILTER (is_gap), 0), 0)::DOUBLE AS gap_factor
FROM targets
GROUP BY rank, item
