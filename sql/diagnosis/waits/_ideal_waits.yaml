doc: How long each member of a meeting would wait even in the ideal job, as the stages of a pipeline do.
function: tracelake.diagnosis.waits:ideal_waits
given: tracelake.diagnosis.graph:read_graph
reads: [_graph_ranks, _items, _nodes, _edges, _meetings, _even_items, pipeline_schedule]
needs: [_meetings, pipeline_schedule]
columns:
  rank:
  meeting: {type: BIGINT}
  wait_ns: {type: BIGINT}
