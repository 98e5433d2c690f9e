doc: How much sooner the graph ends in each scenario than unchanged.
function: tracelake.diagnosis.scenarios:replay_scenarios
given: tracelake.diagnosis.graph:read_graph
reads: [_graph_ranks, _items, _nodes, _edges, _meetings, _changes, _even_items]
needs: [_items]
columns:
  suspect: {type: VARCHAR}
  subject: {type: VARCHAR}
  lost_ns: {type: BIGINT}
  seen_lost_ns: {type: BIGINT, doc: The same with no waits for members that were not captured.}
  absent_ns: {type: BIGINT, doc: What those waits cost the unchanged job.}
  excess_ns: {type: BIGINT, doc: The most time that the scenario takes off any one rank.}
  captured_ns: {type: BIGINT}
  replayed_ns: {type: BIGINT}
  error: {type: DOUBLE}
