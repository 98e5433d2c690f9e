doc: >-
  Hardware counters that have no column in `kernels`, one row per kernel and counter. The time in each pipe is left
  out: it is the pipe's ratio times `aic_ns` or `aiv_ns`.
columns:
  kernel_id: {required: true}
  counter: {type: VARCHAR, required: true, doc: "The vendor's name in lower case, such as aic_cube_fops or l2_hit_rate."}
  value: {type: DOUBLE, required: true, doc: "In the vendor's unit: GB/s for bandwidths, KB for data, else a count or share."}
