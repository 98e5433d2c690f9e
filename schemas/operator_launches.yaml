doc: One row per launch that `msprof op` profiled, as its files describe it. `operator_profiles` adds the analysis.
grain: [rank, launch]
columns:
  launch: {type: BIGINT, required: true, doc: "Number of the launch within the run, from 0."}
  path: {type: VARCHAR, doc: "Its folder, relative to the job's."}
  op_name: {type: VARCHAR, doc: Name of the kernel.}
  op_type: {type: VARCHAR, doc: "cube, vector or mix."}
  device:
  duration_ns: {required: true}
  blocks: {type: BIGINT, doc: Blocks on the main unit.}
  mix_blocks: {type: BIGINT, doc: Blocks on the second unit of a mixed kernel.}
  mhz: {type: DOUBLE, doc: AI Core frequency during the launch.}
  rated_mhz: {type: DOUBLE, doc: Rated AI Core frequency.}
