doc: The dump's own breakdown of each step. `step_times` uses it only for a rank without kernels.
columns:
  step: {csv: Step, db: step}
  device: {csv: Device_id, db: deviceId}
  computing_ns: {type: BIGINT, required: true, doc: Some kernel ran., csv: Computing(us), db: computing(us)}
  communication_ns: {type: BIGINT, doc: Some operator communicated., csv: Communication(us), db: communication(us)}
  exposed_communication_ns:
    type: BIGINT
    doc: Communication without computing.
    csv: Communication(Not Overlapped)(us)
    db: communication_not_overlapped(us)
  overlapped_ns: {type: BIGINT, doc: Both at once., csv: Overlapped(us), db: overlapped(us)}
  free_ns: {type: BIGINT, doc: Neither., csv: Free(us), db: free(us)}
  bubble_ns: {type: BIGINT, doc: In hcom_receive; batched receives are not counted., csv: Bubble(us), db: bubble(us)}
  preparing_ns: {type: BIGINT, doc: From the host's start of the step to its first kernel., csv: Preparing(us), db: preparing(us)}
