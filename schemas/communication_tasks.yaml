doc: The copies, reductions and notifications that make up each communication operator. Needs level 1.
columns:
  kernel_id: {doc: The operator in `kernels`.}
  name: {type: VARCHAR, required: true, doc: "Kind of task, such as Memcpy, Reduce_Inline or Notify_Wait.", db: "s:taskType"}
  plane: {type: BIGINT, doc: Planes of one operator run side by side., db: planeId}
  start_ns: {required: true, db: startNs}
  duration_ns: {required: true, db: endNs - startNs}
  src_position: {type: BIGINT, doc: Position in the group of the rank that ran it., db: srcRank}
  dst_position: {type: BIGINT, doc: Position in the group of the other end; NULL for local work., db: dstRank}
  engine: {type: VARCHAR, doc: "SDMA, RDMA, UB, ROCE or LOCAL.", db: "ENUM_HCCL_TRANSPORT_TYPE:transportType"}
  link: {type: VARCHAR, doc: "ON_CHIP, HCCS, PCIE, SIO, ROCE and others.", db: "ENUM_HCCL_LINK_TYPE:linkType"}
  rdma_type: {type: VARCHAR, doc: Whether an RDMA task sends payload or a notice., db: "ENUM_HCCL_RDMA_TYPE:rdmaType"}
  bytes: {type: BIGINT, doc: Size moved., db: size}
