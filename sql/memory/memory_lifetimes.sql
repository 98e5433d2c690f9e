-- One row per block of memory, from msMemScope or the profiler alike.
-- Scope: rank
-- Needs: memory_events or memory_blocks
WITH traced AS (
  SELECT
    rank, made.process, made.device, made.pool, event.event_id, made.bytes, event.address, made.operator, event.owner,
    coalesce(event.python_stack, event.c_stack) AS stack,
    made.step, made.time_ns AS allocated_ns, made.position AS allocated_at,
    freed.step AS released_step, freed.time_ns AS released_ns, freed.position AS released_at
  FROM (FROM _block_events WHERE NOT is_free) AS made
  JOIN memory_events AS event USING (rank, position)
  LEFT JOIN (FROM _block_events WHERE is_free) AS freed USING (rank, block)
),

profiled AS (
  SELECT
    blocks.rank, pool, bytes, name AS operator,
    if(allocated_ns <= made.end_ns, made.step, NULL) AS step, allocated_ns, allocated_ns AS allocated_at,
    if(released_ns <= freed.end_ns, freed.step, NULL) AS released_step, released_ns, released_ns AS released_at
  FROM _profiled_blocks AS blocks
  ASOF LEFT JOIN _memory_step_spans AS made ON made.rank = blocks.rank AND allocated_ns >= made.start_ns
  ASOF LEFT JOIN _memory_step_spans AS freed ON freed.rank = blocks.rank AND released_ns >= freed.start_ns
)

SELECT
  rank,
  process::BIGINT AS process,  -- Process id; NULL in a profile.
  device::BIGINT AS device,  -- Device number; NULL for the host's memory, and in a profile.
  pool::VARCHAR AS pool,  -- PTA (torch's allocator), HAL (the driver, which holds the other pools), WORKSPACE, GE, ATB, HOST_PINNED and others.
  event_id::BIGINT AS event_id,  -- msMemScope's ID of the allocation.
  bytes::BIGINT AS bytes,  -- Size.
  address::VARCHAR AS address,  -- Start of the block.
  operator::VARCHAR AS operator,  -- The operator that allocated it.
  owner::VARCHAR AS owner,  -- msMemScope's labels, from coarse to fine, joined by @.
  stack::VARCHAR AS stack,  -- Python frames of the allocation, or else C frames; innermost first.
  step::BIGINT AS step,  -- The step in which it was allocated.
  released_step::BIGINT AS released_step,  -- The step in which it was released.
  allocated_ns::BIGINT AS allocated_ns,  -- NULL if before the capture.
  released_ns::BIGINT AS released_ns,  -- NULL if it outlived the capture.
  (released_ns - allocated_ns)::BIGINT AS lifetime_ns,  -- From one to the other.
  allocated_at::BIGINT AS allocated_at,  -- Its allocation on the scale of `memory_levels.position`.
  released_at::BIGINT AS released_at  -- Its release on that scale.
FROM (FROM traced UNION ALL BY NAME FROM profiled)
