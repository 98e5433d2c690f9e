doc: >-
  Every record of msMonitor or msPTI, as it was written. The usual tables are made from these, and a rerun adds only
  the new ones, so they outlive files that rotation has deleted.
columns:
  kind: {type: VARCHAR, required: true, doc: "In lower case: kernel, communication, api, marker, memcpy, memory and others."}
  name: {type: VARCHAR, doc: "The kernel, call or mark."}
  type: {type: VARCHAR, doc: "Of a kernel, its task type; of a marker, host or device; of a copy, its direction."}
  start_ns: {required: true}
  end_ns: {required: true}
  device:
  stream:
  thread:
  connection_id: {doc: "The correlation id; of a marker, its own id."}
  domain: {type: VARCHAR, doc: "A marker's domain, or a collective's communicator."}
  data_type: {type: VARCHAR, doc: Type of the elements communicated.}
  element_count: {type: BIGINT, doc: Elements communicated.}
  algorithm: {type: VARCHAR, doc: Algorithm of a collective.}
  bytes: {type: BIGINT, doc: Size of a copy or an allocation.}
