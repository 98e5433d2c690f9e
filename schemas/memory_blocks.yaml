doc: One row per block of device memory that was allocated or released during the capture.
columns:
  name: {type: VARCHAR, doc: "Operator that allocated it; cann:: marks the graph engine's.", csv: Name, db: "s:name"}
  bytes: {type: BIGINT, doc: Size., csv: Size(KB), db: size}
  allocated_ns: {type: BIGINT, doc: NULL if before the capture., instant: true, csv: Allocation Time(us), db: allocationTime}
  released_ns: {type: BIGINT, doc: NULL if after the capture., instant: true, csv: Release Time(us), db: releaseTime}
  reusable_ns:
    type: BIGINT
    doc: When the last stream had done with it.
    instant: true
    csv: Active Release Time(us)
    db: activeReleaseTime
  pool_allocated_bytes:
    type: BIGINT
    doc: Allocated in its pool just after this allocation.
    csv: Allocation Total Allocated(MB)
    db: allocationTotalAllocated
  pool_reserved_bytes:
    type: BIGINT
    doc: Reserved by its pool just after this allocation.
    csv: Allocation Total Reserved(MB)
    db: allocationTotalReserved
