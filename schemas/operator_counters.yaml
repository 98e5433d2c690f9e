doc: The counters of `msprof op`, one row per launch, core and counter.
grain: [rank, launch, block, core, counter]
columns:
  launch: {type: BIGINT, required: true, doc: The launch in `operator_profiles`.}
  block: {type: BIGINT, required: true, doc: Block of the kernel.}
  core: {type: VARCHAR, required: true, doc: "Which core of that block: cube0, vector0 or vector1."}
  counter: {type: VARCHAR, required: true, doc: "The vendor's name and unit in lower case, without aic_ or aiv_, such as mte2_time_us."}
  value: {type: DOUBLE, required: true, doc: "In the vendor's unit, where KB is 1,024 bytes and GB is 2^30."}
