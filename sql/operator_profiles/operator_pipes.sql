-- The compute workload of a profiled launch: how long each pipe of each core was busy.
-- Grain: launch, block, core, pipe
-- Needs: operator_counters
--
-- The vendor's own ratios divide by the whole task in a mixed kernel, so shares are worked out from times.
WITH timed AS (
  SELECT
    launch, block, core, core_ns, pipe, if(pipe = 'vector', 'vec', pipe) AS word,
    coalesce(1000 * counters[word || '_time_us'], core_ns * counters[word || '_cycles'] / nullif(counters['total_cycles'], 0)) AS active_ns,
    coalesce(counters[word || '_instructions'], counters[word || '_total_instr_number']) AS instructions
  FROM (SELECT *, map(names, readings) AS counters, unnest(pipe_names()) AS pipe FROM _core_counters)
)

SELECT
  launch,
  block,
  core,
  pipe::VARCHAR AS pipe,  -- cube, vector, scalar, mte1, mte2, mte3 or fixpipe.
  active_ns::BIGINT AS active_ns,  -- Time for which it was busy.
  (active_ns / nullif(core_ns, 0))::DOUBLE AS share,  -- Of that core's own time.
  instructions::BIGINT AS instructions  -- Instructions that it ran, where they are counted.
FROM timed
WHERE active_ns IS NOT NULL
ORDER BY launch, block, core, pipe
