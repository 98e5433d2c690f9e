doc: One row per sample of a device or host counter.
columns:
  module: {type: VARCHAR, required: true, doc: "Part sampled, such as ai_core, hbm, llc or nic."}
  metric: {type: VARCHAR, required: true, doc: "What was measured, such as frequency or read_bandwidth."}
  instance: {type: VARCHAR, doc: "Which of several, such as a memory unit, core or port."}
  time_ns: {doc: Instant on the rank's own host clock; NULL for a figure that covers the whole capture.}
  value: {type: DOUBLE, required: true, doc: "The reading, in `unit`."}
  unit: {type: VARCHAR, doc: "Such as MHz, bytes, bytes/s, share (0 to 1) or level."}
