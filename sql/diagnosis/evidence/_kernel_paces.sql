-- Each rank's time in each operator type and step, against what the same calls usually take its peers.
-- Needs: _peer_steps
--
-- Calls are the same if their type and shapes are. Where most peers lack a shape, its time is fitted against its work.
-- A rank with only a summary, or at another level than its peers, can still be compared by its total: `op_type` NULL.
WITH calls AS MATERIALIZED (
  SELECT
    ops.*, peer_step, peer_group, nature, is_backward, hash(op_type, input_shapes, input_types) AS kernel,
    input_shapes IS NOT NULL AS has_shapes
  FROM operator_steps AS ops
  JOIN kernel_kinds USING (op_type)
  JOIN _peer_steps AS cells ON cells.rank = ops.rank AND cells.step IS NOT DISTINCT FROM ops.step
  ANTI JOIN _meeting_kernels AS meetings ON meetings.name = op_type
  WHERE total_ns > 0 AND ops.rank NOT IN (SELECT rank FROM _short_steps)
),

common_kernels AS (
  SELECT peer_group, kernel, quantile_disc(total_ns / calls, 0.5) AS usual_ns
  FROM calls
  JOIN (SELECT peer_group, count(DISTINCT rank) AS members FROM calls GROUP BY ALL) USING (peer_group)
  GROUP BY peer_group, kernel, members
  HAVING 2 * count(DISTINCT rank) > members
),

across_stages AS (
  SELECT *, if(count(*) OVER alike > 1, quantile_disc(usual_ns, 0.25) OVER alike, NULL) AS job_ns
  FROM common_kernels
  WINDOW alike AS (PARTITION BY kernel)
),

sizes AS (
  SELECT hash(op_type, input_shapes, input_types) AS kernel, ln(nullif(greatest(max(coalesce(flops, bytes)), 0), 0)) AS log_work
  FROM operator_work
  GROUP BY ALL
),

fits AS (
  SELECT
    peer_group, op_type, input_types,
    regr_slope(ln(total_ns / calls), log_work) AS slope, regr_intercept(ln(total_ns / calls), log_work) AS intercept
  FROM calls
  ANTI JOIN common_kernels USING (peer_group, kernel)
  JOIN sizes USING (kernel)
  WHERE has_shapes AND nature = 'dense'
  GROUP BY ALL
  HAVING count(DISTINCT log_work) >= getvariable('_least_fitted_sizes') AND abs(slope - 1) <= getvariable('_fitted_slope_doubt')
),

types AS MATERIALIZED (
  SELECT
    rank, step, peer_step, peer_group, op_type, nature, is_backward, bool_or(has_shapes) AS has_shapes, sum(total_ns) AS total_ns,
    sum(total_ns) FILTER (usual_ns IS NULL) AS unlike_ns,
    sum(total_ns) FILTER (expected_ns IS NOT NULL) / sum(calls * expected_ns) AS pace,
    sum(total_ns) FILTER (job_ns IS NOT NULL AND has_shapes) / sum(calls * job_ns) FILTER (has_shapes) AS job_pace
  FROM (
    SELECT *, coalesce(usual_ns, exp(intercept + slope * log_work)) AS expected_ns
    FROM calls
    LEFT JOIN across_stages USING (peer_group, kernel)
    LEFT JOIN sizes USING (kernel)
    LEFT JOIN fits USING (peer_group, op_type, input_types)
  )
  GROUP BY ALL
),

totals AS (
  SELECT
    rank, step, peer_step, peer_group, 'dense' AS nature, false AS has_shapes, own_computing_ns AS total_ns,
    own_computing_ns * stretch / quantile_disc(own_computing_ns * stretch, 0.5) OVER (PARTITION BY peer_group, peer_step) AS pace
  FROM _peer_steps
  WHERE own_computing_ns > 0 AND peer_group IN (
    SELECT peer_group
    FROM _peer_groups
    LEFT JOIN (SELECT rank, bool_or(has_shapes) AS has_shapes FROM types GROUP BY rank) USING (rank)
    GROUP BY peer_group
    HAVING count(DISTINCT has_shapes) > 1 OR count(has_shapes) < count(*)
  )
)

SELECT
  rank,
  step,
  peer_step::BIGINT AS peer_step,
  peer_group::BIGINT AS peer_group,
  op_type::VARCHAR AS op_type,
  nature::VARCHAR AS nature,
  is_backward::BOOLEAN AS is_backward,
  has_shapes::BOOLEAN AS has_shapes,
  total_ns,
  coalesce(unlike_ns, 0)::BIGINT AS unlike_ns,  -- In shapes that most peers do not have.
  if(count(pace) OVER (PARTITION BY peer_group, peer_step, op_type, has_shapes) > 1, ln(pace), NULL)::DOUBLE AS log_pace,
  ln(job_pace)::DOUBLE AS job_log_pace  -- Against the faster stages, at equal shapes.
FROM (FROM types UNION ALL BY NAME FROM totals)
