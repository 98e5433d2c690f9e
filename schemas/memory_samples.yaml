doc: Levels of device memory over time. Components overlap, so never add them.
columns:
  component:
    type: VARCHAR
    doc: "PTA (torch's allocator), GE (the graph engine), PTA+GE, APP (the whole process), or a CANN module."
    csv: Component
    db: ["s:component", "ENUM_MODULE:moduleId"]
  is_module: {type: BOOLEAN, doc: A sample of one CANN module.}
  time_ns: {required: true, csv: Timestamp(us), db: [timestamp, timestampNs]}
  allocated_bytes: {type: BIGINT, doc: Held by tensors., csv: Total Allocated(MB), db: totalAllocated}
  reserved_bytes: {type: BIGINT, doc: Taken from the device., csv: Total Reserved(MB), db: totalReserved}
  active_bytes: {type: BIGINT, doc: "Allocated, or freed but still used by a stream.", csv: Total Active(MB), db: totalActive}
