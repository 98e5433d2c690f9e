-- The change in step time between two runs, and whether it is more than the scatter of their steps.
-- Scope: pair
--
-- Welch's test at 95% on the steps' times, with a floor of 1% for what differs between any two runs. A side with
-- one step is taken to scatter as the other does. A change of over 3% that fails the test is left open.
-- With `comparison_gaps` the only verdict is `slower`, and only if the steps compared are whole and of like work.
WITH steps AS (
  SELECT side, step, avg(step_ns) AS step_ns FROM _side_steps GROUP BY ALL
),

sides AS (
  SELECT side, count(*) AS n, var_samp(step_ns) AS variance FROM steps GROUP BY side
),

means AS (
  SELECT side, sum(weight * step_ns) AS mean_ns, count(DISTINCT rank) AS ranks FROM _side_steps GROUP BY side
),

evidence AS (
  SELECT
    count(*) > 0 AS has_gaps,
    NOT has_gaps OR (count_if(message_key = 'compare_unlike_work') = 0 AND NOT EXISTS (FROM _side_steps WHERE may_be_short)) AS is_like_for_like
  FROM comparison_gaps
),

tested AS (
  SELECT
    old.mean_ns AS base_ns, now.mean_ns AS new_ns, old.n AS base_steps, now.n AS new_steps,
    old.ranks AS base_ranks, now.ranks AS new_ranks,
    coalesce(old.variance, now.variance) / old.n AS base_part,
    coalesce(now.variance, old.variance) / now.n AS new_part,
    if(
      least(old.n, now.n) = 1,
      greatest(old.n, now.n) - 1,
      coalesce((base_part + new_part) ^ 2 / nullif(base_part ^ 2 / (old.n - 1) + new_part ^ 2 / (now.n - 1), 0), 1)
    ) AS freedom,
    -- Student's quantile, to within 2%.
    1.96 + 2.37 / freedom + 2.8 / freedom ^ 2 + 5.6 / freedom ^ 4 AS t,
    if(base_part IS NULL, NULL, greatest(t * sqrt(base_part + new_part), 0.01 * base_ns)) AS noise_ns
  FROM (FROM sides JOIN means USING (side) WHERE side = 'base') AS old, (FROM sides JOIN means USING (side) WHERE side = 'new') AS now
)

SELECT
  base_ns::BIGINT AS base_ns,  -- A step of the base, as a mean over its ranks and steps.
  new_ns::BIGINT AS new_ns,  -- A step of the new run.
  (new_ns::BIGINT - base_ns::BIGINT)::BIGINT AS change_ns,  -- New less base.
  (new_ns / nullif(base_ns, 0) - 1)::DOUBLE AS change,  -- The same as a share of the base.
  noise_ns::BIGINT AS noise_ns,  -- A smaller change may be chance; NULL with one step on each side.
  CASE
    WHEN noise_ns IS NULL OR NOT is_like_for_like THEN 'cannot_tell'
    WHEN has_gaps AND new_ns - base_ns <= noise_ns THEN 'cannot_tell'
    WHEN abs(new_ns - base_ns) <= noise_ns THEN if(abs(new_ns - base_ns) > 0.03 * base_ns, 'cannot_tell', 'noise')
    WHEN new_ns > base_ns THEN 'slower'
    ELSE 'faster'
  END::VARCHAR AS verdict,  -- slower, faster, noise or cannot_tell.
  base_ranks::BIGINT AS base_ranks,  -- Ranks compared of the base.
  new_ranks::BIGINT AS new_ranks,  -- Of the new run.
  base_steps::BIGINT AS base_steps,  -- Steps compared of the base.
  new_steps::BIGINT AS new_steps,  -- Of the new run.
  is_like_for_like::BOOLEAN AS is_like_for_like  -- The steps compared are of like work, and none may have been cut short by a gap.
FROM tested, evidence
