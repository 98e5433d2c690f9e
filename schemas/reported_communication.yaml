doc: >-
  The dump's own summary of each communication operator. Its split looks at one plane and misses most waiting;
  `collective_members` has the true one.
columns:
  step: {db: step}
  name: {type: VARCHAR, required: true, doc: The operator., db: hccl_op_name}
  group_key: {db: group_name}
  start_ns: {doc: "Start, good to some tens of µs only.", db: start_timestamp(us)}
  duration_ns: {db: elapse_time(ms)}
  transit_ns: {type: BIGINT, doc: Transfers of the main plane., db: transit_time(ms)}
  wait_ns: {type: BIGINT, doc: Waits of the main plane., db: wait_time(ms)}
  synchronization_ns: {type: BIGINT, doc: The part of `wait_ns` before the first transfer., db: synchronization_time(ms)}
  idle_ns: {type: BIGINT, doc: The rest of the duration., db: idle_time(ms)}
