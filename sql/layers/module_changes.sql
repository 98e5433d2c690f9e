-- Each layer's compute time a step in two runs, such as one on GPUs and one on NPUs, rank by rank.
-- Scope: pair
--
-- Layers match by path, with `Ascend` left out. Of the rest, two match if each is the other's most similar.
WITH layers AS MATERIALIZED (
  SELECT side, rank, module, is_backward, replace(module, 'Ascend', '') AS path, sum(total_ns - communication_ns) / any_value(steps) AS step_ns
  FROM (SELECT *, greatest(count(DISTINCT step) OVER (PARTITION BY side, rank), 1) AS steps FROM pair.module_operators)
  WHERE module IS NOT NULL AND rank IN (SELECT rank FROM base.module_operators INTERSECT SELECT rank FROM new.module_operators)
  GROUP BY side, rank, module, is_backward
),

lone AS (
  SELECT path, min(side) AS side FROM layers GROUP BY path HAVING count(DISTINCT side) = 1
),

likeness AS (
  SELECT
    before.path AS base_path, after.path,
    1 - levenshtein(before.path, after.path) / greatest(len(before.path), len(after.path)) AS score
  FROM (FROM lone WHERE side = 'base') AS before, (FROM lone WHERE side = 'new') AS after
  WHERE score >= getvariable('module_similarity')
  QUALIFY row_number() OVER (PARTITION BY before.path ORDER BY score DESC, after.path) = 1
    AND row_number() OVER (PARTITION BY after.path ORDER BY score DESC, before.path) = 1
),

after AS (
  SELECT layers.* REPLACE (coalesce(base_path, path) AS path), score FROM layers LEFT JOIN likeness USING (path) WHERE side = 'new'
)

SELECT
  rank,
  before.module::VARCHAR AS base_module,  -- The layer in the base run; NULL if it has no match there.
  after.module::VARCHAR AS new_module,  -- In the new run.
  is_backward::BOOLEAN AS is_backward,  -- Its backward pass.
  CASE
    WHEN before.module IS NULL OR after.module IS NULL THEN NULL
    WHEN score IS NULL THEN 'rule'
    ELSE 'fuzzy'
  END::VARCHAR AS matched_by,  -- rule (the same path) or fuzzy.
  before.step_ns::BIGINT AS base_ns,  -- Its own kernels' time a step in the base run, without communication.
  after.step_ns::BIGINT AS new_ns,  -- In the new run.
  (after.step_ns - before.step_ns)::BIGINT AS change_ns,  -- New less base.
  (after.step_ns / nullif(before.step_ns, 0))::DOUBLE AS ratio  -- New over base.
FROM (FROM layers WHERE side = 'base') AS before
FULL JOIN after USING (rank, path, is_backward)
ORDER BY rank, change_ns DESC NULLS LAST
