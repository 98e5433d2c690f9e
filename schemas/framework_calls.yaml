doc: What the framework did on the host. Calls on one thread nest by time.
columns:
  kind:
    type: VARCHAR
    required: true
    doc: "operator, python (functions and nn.Module calls), enqueue, dequeue or gc."
  name: {type: VARCHAR, doc: "Such as aten::mm.", db: "s:name"}
  thread: {db: globalTid}
  start_ns: {required: true, db: startNs}
  duration_ns: {required: true, db: endNs - startNs}
  input_shapes: {type: VARCHAR, doc: "Tensors are split by `;` and dimensions by `,`.", db: "s:inputShapes"}
  input_types: {type: VARCHAR, doc: "Split by `;`.", db: "s:inputDtypes"}
  call_stack: {type: VARCHAR, doc: "Python frames, one a line, innermost first. Needs with_stack."}
  sequence_number: {type: BIGINT, doc: Equal on a forward operator and its backward one., db: sequenceNumber}
  forward_thread: {type: BIGINT, doc: Above 0 on a backward operator., db: fwdThreadId}
  queue_id: {type: BIGINT, doc: Equal on an enqueue and its dequeue.}
