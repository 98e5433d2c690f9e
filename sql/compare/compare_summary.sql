-- The change in step time between two runs, and whether it is more than the scatter of their steps.
-- Scope: pair
--
-- Computing is tested apart, since a host's jitter in the step time would hide a slower device. It decides where the
-- step time neither shows its change nor rules it out. A change of over 3% that fails both tests is left open.
-- With `comparison_gaps` the only verdict is `slower`, and only if the steps compared are whole and of like work.
WITH samples AS (
  SELECT side, unnest(['step', 'computing']) AS name, unnest([avg(step_ns), avg(computing_ns)]) AS ns
  FROM (
    -- What scatters is a step's distance from those of like work.
    SELECT side, job_step, step_ns - avg(step_ns) OVER alike AS step_ns, computing_ns - avg(computing_ns) OVER alike AS computing_ns
    FROM _side_times
    WINDOW alike AS (PARTITION BY side, work)
    QUALIFY count(DISTINCT job_step) OVER alike > 1 OR count(DISTINCT job_step) OVER (PARTITION BY side) = 1
  )
  GROUP BY side, job_step
),

sides AS (
  SELECT
    side, sum(weight * step_ns) AS step_ns, sum(weight * computing_ns) AS computing_ns,
    count(DISTINCT rank) AS ranks, count(DISTINCT job_step) AS steps
  FROM _side_times
  GROUP BY side
),

noises AS (
  SELECT min(noise_ns) FILTER (name = 'step') AS step_noise_ns, min(noise_ns) FILTER (name = 'computing') AS computing_noise_ns
  FROM (
    SELECT name, greatest(chance_ns, getvariable('_least_real_change') * step_ns) AS noise_ns
    FROM chance_changes('samples'), (FROM sides WHERE side = 'base')
  )
),

evidence AS (
  SELECT
    count(*) > 0 AS has_gaps,
    NOT has_gaps OR (count_if(message_key IN ('compare_unlike_work', 'compare_unlike_passes')) = 0 AND NOT EXISTS (FROM _side_times WHERE may_be_short)) AS is_like_for_like
  FROM comparison_gaps
),

tested AS (
  SELECT
    old.step_ns AS base_ns, now.step_ns AS new_ns, old.steps AS base_steps, now.steps AS new_steps,
    old.ranks AS base_ranks, now.ranks AS new_ranks,
    new_ns - base_ns AS moved_ns,
    now.computing_ns - old.computing_ns AS computing_change_ns,
    step_noise_ns, computing_noise_ns,
    abs(computing_change_ns) > computing_noise_ns AND abs(moved_ns - computing_change_ns) <= step_noise_ns AS is_computing_real,
    CASE WHEN abs(moved_ns) > step_noise_ns THEN 'step' WHEN is_computing_real THEN 'computing' END AS decided_by,
    CASE decided_by WHEN 'step' THEN moved_ns WHEN 'computing' THEN computing_change_ns END AS real_ns
  FROM (FROM sides WHERE side = 'base') AS old, (FROM sides WHERE side = 'new') AS now, noises
)

SELECT
  base_ns::BIGINT AS base_ns,  -- A step of the base, as a mean over its ranks and steps.
  new_ns::BIGINT AS new_ns,  -- A step of the new run.
  (new_ns::BIGINT - base_ns::BIGINT)::BIGINT AS change_ns,  -- New less base.
  (new_ns / nullif(base_ns, 0) - 1)::DOUBLE AS change,  -- The same as a share of the base.
  step_noise_ns::BIGINT AS noise_ns,  -- A smaller change may be chance; NULL with one step on each side.
  CASE
    WHEN step_noise_ns IS NULL OR NOT is_like_for_like THEN 'cannot_tell'
    WHEN real_ns > 0 THEN 'slower'
    WHEN has_gaps THEN 'cannot_tell'
    WHEN real_ns < 0 THEN 'faster'
    ELSE if(abs(moved_ns) > getvariable('_open_change') * base_ns, 'cannot_tell', 'noise')
  END::VARCHAR AS verdict,  -- slower, faster, noise or cannot_tell.
  base_ranks::BIGINT AS base_ranks,  -- Ranks compared of the base.
  new_ranks::BIGINT AS new_ranks,  -- Of the new run.
  base_steps::BIGINT AS base_steps,  -- Steps compared of the base.
  new_steps::BIGINT AS new_steps,  -- Of the new run.
  is_like_for_like::BOOLEAN AS is_like_for_like,  -- The steps compared are of like work, and none may have been cut short by a gap.
  computing_change_ns::BIGINT AS computing_change_ns,  -- The part of `change_ns` in which kernels run.
  computing_noise_ns::BIGINT AS computing_noise_ns,  -- A smaller change in that may be chance.
  decided_by::VARCHAR AS decided_by,  -- What changed by more than its noise: step, or else computing; NULL if neither did.
  (greatest(moved_ns, real_ns) / nullif(base_ns, 0))::DOUBLE AS gated_change  -- What a gate judges: `change`, or that of computing as a share of a step, if that decided and is more.
FROM tested, evidence
