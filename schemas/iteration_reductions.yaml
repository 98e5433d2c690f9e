doc: The collectives that the training trace marks within an iteration.
columns:
  model_id: {type: BIGINT, doc: The graph.}
  iteration: {type: BIGINT, required: true, doc: The iteration in `iterations`.}
  start_ns: {required: true}
  duration_ns: {required: true}
