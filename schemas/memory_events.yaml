doc: One row per event in an msMemScope dump.
columns:
  position: {type: BIGINT, doc: "Order of the event within its rank: by the dump's ID, or by time where IDs repeat."}
  event_id: {type: BIGINT, doc: The dump's own ID.}
  step: {doc: "Step, from 1, by `step start` ranges or STEP events; NULL without them."}
  ends_step: {type: BOOLEAN, doc: It marks the end of its step.}
  event: {type: VARCHAR, doc: "MALLOC, FREE, ACCESS, OP_LAUNCH, KERNEL_LAUNCH, MSTX, SYSTEM, SNAPSHOT or OOM_DETAIL."}
  type: {type: VARCHAR, doc: "Its kind; of MALLOC and FREE, the pool."}
  name: {type: VARCHAR, doc: "The operator, kernel or mark."}
  time_ns:
  process: {type: BIGINT, doc: Process id.}
  thread:
  device: {doc: Device number on its host; NULL for the host's memory.}
  is_host: {type: BOOLEAN, doc: It concerns the host's memory.}
  operator: {type: VARCHAR, doc: The operator that its thread was in.}
  operator_number: {type: BIGINT, doc: "Counts a process's operators, and memory events outside any."}
  allocation_id: {type: BIGINT, doc: Equal on all events of one block.}
  address: {type: VARCHAR, doc: Start of the block.}
  bytes: {type: BIGINT, doc: Size of the block.}
  pool_allocated_bytes: {type: BIGINT, doc: In use in its pool after the event.}
  pool_reserved_bytes: {type: BIGINT, doc: "Reserved by its pool after the event; of a SNAPSHOT, the device's whole memory."}
  owner: {type: VARCHAR, doc: "Labels from coarse to fine, joined by @."}
  attributes: {type: VARCHAR, doc: "Of a SNAPSHOT or OOM_DETAIL, the dump's own text."}
  python_stack: {type: VARCHAR, doc: "Python frames, innermost first."}
  c_stack: {type: VARCHAR, doc: "C frames, innermost first."}
