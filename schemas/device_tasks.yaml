doc: Device tasks that are neither kernels nor communication, such as copies, event records and event waits.
columns:
  name: {type: VARCHAR, doc: "Kind of task, such as MEMCPY_ASYNC or EVENT_WAIT.", csv: kernel_type, db: "s:taskType"}
  start_ns: {required: true, csv: task_start(us), db: startNs}
  duration_ns: {required: true, csv: task_time(us), db: endNs - startNs}
  stream: {csv: stream_id, db: streamId}
  task_id: {type: BIGINT, doc: Task number on its stream; numbers are reused., csv: task_id, db: taskId}
  connection_id: {db: connectionId}
  issued_ns:
  issue_thread:
  bytes: {type: BIGINT, doc: Size of a copy., db: size}
  direction: {type: VARCHAR, doc: "Of a copy, such as host to device.", db: "ENUM_MEMCPY_OPERATION:memcpyOperation"}
