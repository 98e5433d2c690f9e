doc: What a stream or the host waited for, where a GPU trace was recorded with `enable_cuda_sync_events`.
columns:
  kind:
    type: VARCHAR
    doc: "Stream Wait Event where a stream waits; Event Sync, Stream Sync or Context Sync where the host does."
  start_ns: {required: true}
  duration_ns: {required: true}
  stream: {doc: "The stream that waits; of a Stream Sync, the one that the host waits for."}
  connection_id: {doc: The waiting call in `api_calls`.}
  waited_stream: {type: BIGINT, doc: The stream on which the awaited event was recorded.}
  waited_connection_id: {type: BIGINT, doc: The call in `api_calls` that recorded the awaited event.}
