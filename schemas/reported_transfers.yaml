doc: The dump's own count of what each communication operator moved, by transport and packet size. Safe to sum.
columns:
  step: {db: step}
  name: {type: VARCHAR, required: true, doc: The operator., db: hccl_op_name}
  group_key: {db: group_name}
  transport: {doc: "HCCS, PCIE, SIO or RDMA; SDMA only where the dump does not say which of the first three.", db: transport_type}
  packet_bytes: {type: BIGINT, doc: Size of each packet., db: package_size(MB)}
  packets: {type: BIGINT, doc: How many of that size., db: count}
  bytes: {type: BIGINT, doc: Moved in all.}
  transit_ns: {type: BIGINT, doc: "Summed over links, which run side by side.", db: total_duration(ms)}
