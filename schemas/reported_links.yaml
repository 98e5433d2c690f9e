doc: The dump's own communication matrix. Only rows whose `statistic` is total add up; `communication_matrix` has those.
columns:
  step: {db: step}
  group_key: {db: group_name}
  family: {type: VARCHAR, doc: "The profiler's rough name for the kind of operator: reduceScatter is reduce."}
  statistic: {type: VARCHAR, doc: "total, or one operator sampled by bandwidth: top1, middle, bottom1, bottom2, bottom3."}
  name: {type: VARCHAR, doc: The operator sampled., db: op_name}
  src_position: {type: BIGINT, doc: Position in the group of the rank that ran the copy., db: src_rank}
  dst_position: {type: BIGINT, doc: Position in the group of the other end., db: dst_rank}
  transport: {doc: "HCCS, PCIE, SIO, RDMA, or LOCAL for on-chip copies.", db: transport_type}
  bytes: {type: BIGINT, doc: Moved., db: transit_size(MB)}
  transit_ns: {type: BIGINT, doc: Time on the link., db: transit_time(ms)}
