-- Compute kernels that are alike, with their time in all and in each pipe. The kernel rules read this.
-- Scope: rank
-- Needs: kernels
--
-- A kernel is inside a chain if it and both its neighbours are vector kernels that take and give one known shape. One
-- call made again and again is no chain.
WITH timed_kernels AS NOT MATERIALIZED (
  -- Without a count of blocks, as at level 0, the cores' times are 0 and only the ratios are known.
  SELECT * REPLACE (if(greatest(aic_ns, aiv_ns) = 0 AND greatest(aic_scalar_ratio, aiv_scalar_ratio) > 0, duration_ns, aic_ns) AS aic_ns)
  FROM kernels
),

keyed AS NOT MATERIALIZED (
  SELECT
    *,
    hash(coalesce(op_type, name), core, blocks, op_state, input_shapes, input_types, input_formats) AS kind,
    -- Chips with one kind of core time it all as `aic_ns`.
    coalesce(nullif(aiv_ns, 0), aic_ns) AS vector_ns
  FROM timed_kernels
),

in_time AS (
  SELECT
    rank, kind, duration_ns,
    if(core = 'AI_VECTOR_CORE' AND output_shapes <> '' AND contains(';' || input_shapes || ';', ';' || output_shapes || ';'), hash(output_shapes), NULL) AS shape
  FROM keyed
  ORDER BY rank, kernel_id
),

placed AS (
  SELECT
    rank, kind, duration_ns, lag(kind) OVER () AS earlier, lead(kind) OVER () AS later,
    previous_in(rank, shape) = shape AND next_in(rank, shape) = shape AND NOT (earlier = kind AND later = kind) AS is_chained
  FROM in_time
),

timed AS (
  SELECT rank, kind, if(is_chained, earlier, NULL) AS earlier, if(is_chained, later, NULL) AS later, count(*) AS calls, sum(duration_ns) AS total_ns
  FROM placed
  GROUP BY ALL
),

kinds AS MATERIALIZED (
  SELECT
    rank, kind,
    any_value(coalesce(op_type, name)) AS op_type, any_value(core) AS core, any_value(blocks) AS blocks,
    any_value(op_state) AS op_state, any_value(input_shapes) AS input_shapes, any_value(input_types) AS input_types,
    any_value(input_formats) AS input_formats,
    arg_max(source, (duration_ns, kernel_id)) AS source,
    avg(greatest(aic_ns, aiv_ns)) AS core_ns,
    -- In the order of `pipe_names()`.
    [
      avg(aic_mac_ratio * aic_ns), avg(aiv_vec_ratio * vector_ns), avg(greatest(aic_scalar_ratio * aic_ns, aiv_scalar_ratio * vector_ns)),
      avg(aic_mte1_ratio * aic_ns), avg(greatest(aic_mte2_ratio * aic_ns, aiv_mte2_ratio * vector_ns)),
      avg(aiv_mte3_ratio * vector_ns), avg(aic_fixpipe_ratio * aic_ns)
    ] AS pipe_ns
  FROM keyed
  LEFT JOIN (SELECT rank, kernel_id, source FROM kernel_origins WHERE source IS NOT NULL) USING (rank, kernel_id)
  WHERE NOT is_communication
  GROUP BY rank, kind
)

SELECT
  timed.rank,
  'computing'::VARCHAR AS budget,
  (hash(timed.kind, timed.earlier, timed.later) >> 1)::BIGINT AS pool,
  own.op_type::VARCHAR AS op_type,
  own.core,
  own.blocks,
  own.op_state,
  own.input_shapes,
  own.input_types,
  own.input_formats,
  (previous.op_type || ' > ' || own.op_type || ' > ' || following.op_type)::VARCHAR AS chain,
  calls,
  total_ns,
  own.core_ns::DOUBLE AS core_ns,
  if(list_max(own.pipe_ns) > 0, own.pipe_ns, NULL)::DOUBLE[] AS pipe_ns,
  busiest_of(own.pipe_ns)::VARCHAR AS pipe,
  (nullif(list_max(own.pipe_ns), 0) / nullif(own.core_ns, 0))::DOUBLE AS pipe_share,
  own.source::VARCHAR AS source
FROM timed
JOIN kinds AS own ON own.rank = timed.rank AND own.kind = timed.kind
LEFT JOIN kinds AS previous ON previous.rank = timed.rank AND previous.kind = timed.earlier
LEFT JOIN kinds AS following ON following.rank = timed.rank AND following.kind = timed.later
