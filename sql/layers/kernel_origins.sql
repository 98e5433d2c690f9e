-- The framework operator, the layer and the line behind each kernel whose launch was recorded.
-- Scope: rank
-- Grain: rank, kernel_id
-- Needs: kernels, framework_calls
--
-- A backward operator runs outside every layer. It belongs to the layer of the last forward operator with its
-- sequence number.
WITH operators AS MATERIALIZED (
  SELECT
    rank, thread, name, start_ns, start_ns + duration_ns AS end_ns, sequence_number,
    (hash(rank, thread) >> 2)::BIGINT AS lane,
    coalesce(forward_thread > 0, false) OR starts_with(name, 'autograd::engine') AS is_backward,
    contains(name, '::') AND NOT contains(name, 'autograd::') AS is_operator
  FROM framework_calls
  WHERE kind = 'operator' AND (is_operator OR is_backward OR sequence_number >= 0)
),

-- Operators that no other encloses.
outermost AS (
  SELECT lane, name, start_ns, end_ns
  FROM (
    SELECT *, running_max_in(lane, end_ns) AS reach_ns
    FROM (FROM operators WHERE is_operator ORDER BY lane, start_ns, end_ns DESC)
  )
  QUALIFY start_ns >= coalesce(previous_in(lane, reach_ns), start_ns)
),

-- Likewise backward functions. The engine's wrapper has no sequence number; the function just inside it has.
functions AS (
  SELECT
    rank, lane, start_ns, end_ns,
    coalesce(sequence_number, if(next_in(lane, start_ns) < end_ns, lead(sequence_number) OVER (), NULL)) AS number
  FROM (
    SELECT *, running_max_in(lane, end_ns) AS reach_ns
    FROM (FROM operators WHERE is_backward ORDER BY lane, start_ns, end_ns DESC)
  )
  QUALIFY start_ns >= coalesce(previous_in(lane, reach_ns), start_ns)
),

-- From each instant on, this is the innermost layer.
layers AS MATERIALIZED (
  SELECT rank, thread, time_ns, arg_max_null(call_id, (is_start, place)) AS call_id
  FROM (
    SELECT
      rank, thread, unnest([start_ns, start_ns + duration_ns]) AS time_ns, unnest([call_id, parent_id]) AS call_id,
      unnest([true, false]) AS is_start, unnest([module_calls.call_id, -module_calls.call_id]) AS place
    FROM module_calls
  )
  GROUP BY ALL
),

forward AS (
  SELECT operators.rank, sequence_number, start_ns, call_id
  FROM (FROM operators SEMI JOIN layers USING (rank) WHERE sequence_number >= 0 AND NOT is_backward) AS operators
  ASOF LEFT JOIN layers ON layers.rank = operators.rank AND layers.thread = operators.thread AND time_ns <= start_ns
),

-- An ASOF join sorts its rows even if there is nothing to join, so ranks without layers or lines are kept out.
backward_layers AS (
  SELECT lane, functions.start_ns, call_id
  FROM (FROM functions SEMI JOIN layers USING (rank)) AS functions
  ASOF JOIN forward ON forward.rank = functions.rank AND sequence_number = number AND forward.start_ns < functions.start_ns
),

launches AS NOT MATERIALIZED (
  SELECT rank, kernel_id, launched_by, launch_thread, launch_ns, (hash(rank, launch_thread) >> 2)::BIGINT AS lane
  FROM kernels
  WHERE launch_ns IS NOT NULL
),

in_layers AS (
  SELECT launches.rank, kernel_id, call_id
  FROM (FROM launches SEMI JOIN layers USING (rank)) AS launches
  ASOF JOIN layers ON layers.rank = launches.rank AND layers.thread = launch_thread AND time_ns <= launch_ns
),

at_lines AS (
  SELECT launches.rank, kernel_id, source
  FROM (FROM launches SEMI JOIN _source_lines USING (rank)) AS launches
  ASOF JOIN _source_lines AS lines ON lines.rank = launches.rank AND thread = launch_thread AND time_ns <= launch_ns
),

placed AS (
  SELECT
    rank, kernel_id, source,
    if(launch_ns <= outermost.end_ns, outermost.name, launched_by) AS operator,
    if(launch_ns <= outermost.end_ns, outermost.start_ns, launch_ns) AS operator_ns,
    coalesce(launch_ns <= backward.end_ns, false) AS is_backward,
    coalesce(in_layers.call_id, if(launch_ns <= backward.end_ns, backward_layers.call_id, NULL)) AS call_id
  FROM launches
  ASOF LEFT JOIN (SELECT lane, start_ns, end_ns FROM functions) AS backward ON backward.lane = launches.lane AND backward.start_ns <= launch_ns
  ASOF LEFT JOIN outermost ON outermost.lane = launches.lane AND outermost.start_ns <= launch_ns
  LEFT JOIN backward_layers ON backward_layers.lane = backward.lane AND backward_layers.start_ns = backward.start_ns
  LEFT JOIN in_layers USING (rank, kernel_id)
  LEFT JOIN at_lines USING (rank, kernel_id)
)

SELECT
  rank,
  kernel_id,
  operator::VARCHAR AS operator,  -- The outermost operator with a namespace, such as aten::linear; else `launched_by`.
  operator_ns::BIGINT AS operator_ns,  -- Start of that call in `framework_calls`, on the kernel's `launch_thread`.
  is_backward::BOOLEAN AS is_backward,  -- Launched by the backward pass.
  module::VARCHAR AS module,  -- Path of the innermost layer; NULL outside all layers, or without `with_modules`.
  call_id::BIGINT AS module_call_id,  -- That layer's call in `module_calls`.
  source::VARCHAR AS source  -- The innermost line of the job's own code; for a backward kernel, that of its forward operator. NULL without stacks.
FROM placed
LEFT JOIN module_calls USING (rank, call_id)
