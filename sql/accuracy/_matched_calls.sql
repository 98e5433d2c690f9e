-- Each call of either run, with its counterpart in the other if it has one.
-- Scope: pair
--
-- One extra call shifts the numbers of all later calls of that API, so calls are matched by their turn within the
-- module around them. Where the runs make different numbers of calls there, the line of code must match too.
-- Two sides of one rank each, or of one step each, are paired whatever the numbers.
WITH extents AS (
  SELECT max(ranks) = 1 AS is_one_rank, max(steps) = 1 AS is_one_step
  FROM (SELECT count(DISTINCT rank) AS ranks, count(DISTINCT step) AS steps FROM pair.probe_calls GROUP BY side)
),

paired AS (
  SELECT probe_calls.*, if(is_one_rank, 0, rank) AS rank_key, if(is_one_step, 0, step) AS step_key FROM pair.probe_calls, extents
),

placed AS (
  SELECT
    *,
    count(DISTINCT if(parent IS NULL, NULL, side)) OVER (PARTITION BY rank_key, step_key) = 2 AS has_parents,
    concat_ws('|', api, direction, if(has_parents, parent, NULL)) AS place
  FROM paired
),

keyed AS (
  SELECT
    *,
    if(sum(if(side = 'new', 1, -1)) OVER (PARTITION BY rank_key, step_key, place) = 0, '', coalesce(code, '')) AS line
  FROM placed
),

turns AS (
  SELECT *, row_number() OVER (PARTITION BY side, rank_key, step_key, place, line ORDER BY number, position) AS turn
  FROM keyed
)

SELECT
  now.rank::BIGINT AS rank,
  now.step::BIGINT AS step,
  now.position::BIGINT AS position,
  now.name::VARCHAR AS name,
  now.module::VARCHAR AS module,
  old.rank::BIGINT AS base_rank,
  old.step::BIGINT AS base_step,
  old.position::BIGINT AS base_position,
  old.name::VARCHAR AS base_name
FROM (FROM turns WHERE side = 'new') AS now
FULL JOIN (FROM turns WHERE side = 'base') AS old USING (rank_key, step_key, place, line, turn)
