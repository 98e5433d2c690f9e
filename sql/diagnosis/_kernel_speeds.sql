-- How long each rank takes over the same kernels as its peers, in each step.
-- Needs: _peer_steps
--
-- Kernels are compared at equal type and shapes, and only those that most peers run, so that more work is not read as
-- a slower device. Normal is the median of the peers near the faster quarter, which holds for groups of 2 and when
-- half are slow. The margin widens with the scatter between steps and between peers, so that uneven inputs which the
-- shapes do not show accuse nobody.
WITH work AS (
  SELECT
    ops.*, peer_group, nature, hash(op_type, input_shapes, input_types) AS kernel,
    input_shapes IS NOT NULL AS has_shapes, is_backward
  FROM operator_steps AS ops
  JOIN kernel_kinds USING (op_type)
  JOIN _peer_steps AS cells ON cells.rank = ops.rank AND cells.step IS NOT DISTINCT FROM ops.step
),

shared AS (
  SELECT peer_group, kernel, quantile_disc(total_ns / calls, 0.5) AS usual_ns, count(DISTINCT rank) AS holders
  FROM work
  JOIN (SELECT peer_group, count(DISTINCT rank) AS members FROM work GROUP BY ALL) USING (peer_group)
  WHERE nature <> 'meeting'
  GROUP BY peer_group, kernel, members
  HAVING 2 * holders > members
),

across_stages AS (
  SELECT *, if(count(*) OVER alike > 1, quantile_disc(usual_ns, 0.5) OVER alike, NULL) AS job_ns
  FROM shared
  WINDOW alike AS (PARTITION BY kernel)
),

summed AS (
  SELECT
    rank, step,
    bool_or(has_shapes) AS has_shapes,
    sum(total_ns) FILTER (holders > 1) / sum(total_ns) AS shared_share,
    sum(total_ns) FILTER (holders > 1 AND nature <> 'expert')
      / nullif(sum(calls * usual_ns) FILTER (holders > 1 AND nature <> 'expert'), 0) AS pace,
    sum(total_ns) FILTER (holders > 1 AND nature = 'dense')
      / nullif(sum(calls * usual_ns) FILTER (holders > 1 AND nature = 'dense'), 0) AS dense_pace,
    sum(total_ns) FILTER (holders > 1 AND nature = 'attention' AND NOT is_backward)
      / nullif(sum(calls * usual_ns) FILTER (holders > 1 AND nature = 'attention' AND NOT is_backward), 0) AS forward_pace,
    sum(total_ns) FILTER (holders > 1 AND nature = 'attention' AND is_backward)
      / nullif(sum(calls * usual_ns) FILTER (holders > 1 AND nature = 'attention' AND is_backward), 0) AS backward_pace,
    sum(total_ns) FILTER (nature = 'expert') AS expert_ns,
    sum(total_ns) FILTER (has_shapes AND job_ns > 0 AND nature = 'dense')
      / sum(calls * job_ns) FILTER (has_shapes AND job_ns > 0 AND nature = 'dense') AS job_pace
  FROM work
  LEFT JOIN across_stages USING (peer_group, kernel)
  GROUP BY rank, step
),

paced AS (
  SELECT
    cells.*, has_shapes, shared_share, job_pace,
    dense_pace / quantile_disc(dense_pace, 0.25) OVER peers - 1 AS dense_excess,
    -- Longer sequences show in both passes.
    least(
      forward_pace / nullif(quantile_disc(forward_pace, 0.25) OVER peers, 0),
      backward_pace / nullif(quantile_disc(backward_pace, 0.25) OVER peers, 0)
    ) - 1 AS attention_excess,
    expert_ns / nullif(quantile_disc(expert_ns, 0.25) OVER peers, 0) - 1 AS expert_excess,
    CASE
      WHEN shared_share >= 0.02 THEN summed.pace
      -- A rank with only a summary, or at another level than its peers, can still be compared by its total.
      WHEN (has_shapes IS NOT true OR count_if(has_shapes) OVER peers < 2) AND count(*) OVER peers > 1
        THEN nullif(computing_ns - fused_ns, 0) * stretch
          / nullif(quantile_disc((computing_ns - fused_ns) * stretch, 0.5) OVER peers, 0)
    END AS pace
  FROM _peer_steps AS cells
  LEFT JOIN summed ON summed.rank = cells.rank AND summed.step IS NOT DISTINCT FROM cells.step
  WINDOW peers AS (PARTITION BY peer_group, cells.step)
),

floored AS (
  SELECT
    *,
    pace <= (1 + getvariable('slow_kernel_share')) * quantile_disc(pace, 0.25) OVER peers AS is_usual,
    if(is_judged, abs(pace / lag(pace) OVER (PARTITION BY rank, is_judged ORDER BY step) - 1), NULL) AS change
  FROM paced
  WINDOW peers AS (PARTITION BY peer_group, step)
),

compared AS (
  SELECT
    *,
    count(pace) OVER peers AS compared,
    pace / if(compared > 1, median(pace) FILTER (is_usual) OVER peers, 1) AS ratio
  FROM floored
  WINDOW peers AS (PARTITION BY peer_group, step)
),

scatter AS (
  SELECT
    greatest(
      6 * quantile_disc(change, 0.5),
      8 * quantile_disc(abs(ratio - 1), 0.33) FILTER (is_judged AND compared > 3 AND nearness > 1)
    ) AS scatter
  -- The peer that stands for normal says nothing about the scatter.
  FROM (SELECT *, row_number() OVER (PARTITION BY peer_group, step ORDER BY abs(ratio - 1)) AS nearness FROM compared)
)

SELECT
  rank,
  step,
  ratio::DOUBLE AS ratio,
  -- A ratio that rests on a few of the rank's kernels is the less sure.
  greatest(
    scatter, getvariable('slow_kernel_share') * if(shared_share BETWEEN 0.02 AND 0.5, sqrt(0.5 / shared_share), 1)
  )::DOUBLE AS margin,
  dense_excess::DOUBLE AS dense_excess,
  attention_excess::DOUBLE AS attention_excess,
  expert_excess::DOUBLE AS expert_excess,
  job_pace::DOUBLE AS job_ratio,  -- Against all stages, at equal shapes.
  if(has_shapes, 1 - coalesce(shared_share, 0), NULL)::DOUBLE AS unlike_share  -- Time in shapes that most peers do not have.
FROM compared, scatter
