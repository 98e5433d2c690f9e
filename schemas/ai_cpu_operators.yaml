doc: Operators run by the AI CPU, as it timed them itself. `kernels` has the same work as the scheduler saw it.
columns:
  name: {type: VARCHAR, doc: The operator., csv: Node}
  time_ns: {csv: Timestamp(us)}
  compute_ns: {type: BIGINT, doc: Computing., csv: Compute_time(us)}
  copy_ns: {type: BIGINT, doc: Copying memory., csv: Memcpy_time(us)}
  task_ns: {type: BIGINT, doc: The whole task., csv: Task_time(us)}
  dispatch_ns: {type: BIGINT, doc: Waiting to be dispatched., csv: Dispatch_time(us)}
  total_ns: {required: true, doc: From dispatch to the end., csv: Total_time(us)}
  stream: {csv: Stream ID}
  task_id: {type: BIGINT, doc: Task number on its stream; numbers are reused., csv: Task ID}
