doc: The profiler's settings and what the job said of itself, one row per rank and key.
grain: [rank, key]
columns:
  key: {type: VARCHAR, required: true, doc: "Dotted path, such as distributed_args.world_size or ENV_VARIABLES.HCCL_ALGO."}
  value: {type: VARCHAR, doc: "Text as it is, anything else as JSON."}
