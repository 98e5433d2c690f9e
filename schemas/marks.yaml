doc: Instants and ranges that the job marked with mstx.
columns:
  name: {type: VARCHAR, doc: Text of the mark., db: "s:message"}
  domain: {type: VARCHAR, doc: Domain of the mark., db: "s:domainId"}
  thread: {db: globalTid}
  start_ns: {required: true, db: startNs}
  duration_ns: {doc: Length on the host; 0 for an instant., db: endNs - startNs}
  device_start_ns: {type: BIGINT, doc: When the device reached the mark; NULL for one not tied to a stream.}
  device_duration_ns: {type: BIGINT, doc: Length on the device.}
